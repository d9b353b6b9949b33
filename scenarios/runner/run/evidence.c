#include "scenarios/runner/run/evidence.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/load/failures_folder.h"
#include "scenarios/runner/report/story.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_FOLDER_NAME = 80,
    LARGEST_KEPT_INPUT = 1024 * 1024,
    MOST_KEPT_INPUT_BYTES = 64 * 1024 * 1024,
};

// Letters and digits of any script, with one dash for each run of anything else.
static char *folder_name(const char *scenario) {
    g_autofree char *valid = g_utf8_make_valid(scenario, -1);
    GString *name = g_string_new(NULL);
    bool gap = false;
    for (const char *at = valid; *at && name->len < LONGEST_FOLDER_NAME; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (g_unichar_isalnum(character)) {
            g_string_append(name, gap && name->len > 0 ? "-" : "");
            g_string_append_unichar(name, character);
        }
        gap = !g_unichar_isalnum(character);
    }
    return g_string_free(g_string_append(name, name->len ? "" : "scenario"), false);
}

bool evidence_open(Verdict *verdict, const TrialOptions *options, GError **error) {
    const char *parent = options->keep_folder ? options->keep_folder : FAILURES_FOLDER;
    g_autofree char *name = folder_name(verdict->scenario->name);
    g_autofree char *first = g_build_filename(parent, name, NULL);
    g_autofree char *folder = g_strdup(first);
    bool possible = g_mkdir_with_parents(parent, 0777) == 0;
    for (int number = 2; possible && mkdir(folder, 0777) != 0; number++) {
        possible = errno == EEXIST;
        if (possible) {
            g_free(folder);
            folder = g_strdup_printf("%s-%d", first, number);
        }
    }
    if (!possible) {
        return fail_errno(error, "cannot keep the run's trace in %s (--trace-dir names another place)",
                          parent);
    }
    verdict->folder = arena_strdup(verdict->arena, folder);
    verdict->trace_path = arena_printf(verdict->arena, "%s/run.trace", folder);
    return true;
}

void evidence_discard(Verdict *verdict) {
    if (verdict->folder) {
        remove_tree(verdict->folder);
    }
    verdict->folder = verdict->trace_path = NULL;
}

static bool write_text(const Verdict *verdict, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(verdict->folder, name, NULL);
    return write_new_file(path, text, strlen(text), error);
}

static bool copy_logs(const Verdict *verdict, const Backend *backend, const char *scratch, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(scratch, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *source = g_build_filename(scratch, name, NULL);
        g_autofree char *target = g_build_filename(verdict->folder, name, NULL);
        if ((g_str_has_suffix(name, ".stderr") || g_str_has_suffix(name, ".valgrind") ||
             g_strcmp0(name, backend->event_log) == 0) &&
            !copy_to_new_file(source, target, error)) {
            return false;
        }
    }
    return listing != NULL;
}

// Where a replay looks for them. Each that is left out is added to `notes`.
static bool copy_inputs(const Verdict *verdict, GString *notes, GError **error) {
    int64_t kept = 0;
    for (int32_t i = 0; i < verdict->scenario->input_count; i++) {
        const ScenarioInput *input = &verdict->scenario->inputs[i];
        g_autofree char *name = scenario_confined_path(input->recorded.path);
        g_autofree char *target = g_build_filename(verdict->folder, name, NULL);
        g_autofree char *parent = g_path_get_dirname(target);
        if (input->found.size >= LARGEST_KEPT_INPUT || kept + input->found.size > MOST_KEPT_INPUT_BYTES ||
            g_file_test(target, G_FILE_TEST_EXISTS) || g_mkdir_with_parents(parent, 0777) != 0) {
            g_string_append_printf(
                notes,
                "Not copied: %s. Replay with --inputs DIR, where DIR holds every input, this one as %s.\n",
                input->found.path, name);
        } else if (copy_to_new_file(input->found.path, target, error)) {
            kept += input->found.size;
        } else {
            return false;
        }
    }
    return true;
}

static void describe_run(GString *notes, const Verdict *verdict, const TrialOptions *options) {
    g_autofree char *replay = rerun_command(verdict, "run.trace");
    g_string_append_printf(notes, "restage " RESTAGE_VERSION " ran %s on the %s engine.\n",
                           verdict->scenario->path, verdict->trace->header.engine);
    for (size_t i = 0; options->overrides && options->overrides[i]; i++) {
        g_string_append_printf(notes, "Override: --set %s\n", options->overrides[i]);
    }
    if (options->scheduler.defect) {
        g_string_append_printf(notes, "Defect: %s\n", options->scheduler.defect);
    }
    g_string_append_printf(notes, "\nVerdict: %s\n", VERDICT_NAMES[verdict->kind]);
    story_of_failure(notes, verdict);
    g_string_append_printf(
        notes,
        "\nscenario.yaml has its includes, matrix and overrides resolved. In this folder:\n"
        "  restage show run.trace\n  %s\n",
        replay);
}

bool evidence_write(const Verdict *verdict, const TrialOptions *options, const char *scratch,
                    GError **error) {
    g_autoptr(GString) notes = g_string_new(NULL);
    describe_run(notes, verdict, options);
    // The driver may have been writing the same trace here already, so it is replaced in one move.
    g_autofree char *whole = g_strconcat(verdict->trace_path, ".new", NULL);
    if (!trace_write(verdict->trace, whole, error) ||
        (rename(whole, verdict->trace_path) != 0 &&
         !fail_errno(error, "cannot write %s", verdict->trace_path)) ||
        !write_text(verdict, "scenario.yaml", verdict->scenario->text, error) ||
        !copy_logs(verdict, options->backend, scratch, error) || !copy_inputs(verdict, notes, error)) {
        return false;
    }
    g_autofree char *shown = visible_text(notes->str);
    return write_text(verdict, "REPLAY.txt", shown, error);
}
