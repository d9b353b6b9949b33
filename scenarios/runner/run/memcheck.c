#include "scenarios/runner/run/memcheck.h"

#include <string.h>

static const char EXTENSION[] = ".valgrind";

enum {
    SHOWN_LINES = 8
};

// Valgrind runs quietly, so whatever it says is a finding, with these exceptions. Listing what is harmless,
// and not what is an error, means that a message of a new kind cannot pass unseen.
static bool is_harmless(const char *line) {
    static const char *const NOTICES[] = {"Warning: set address range perms: large range",
                                          "brk segment overflow", "(see section Limitations in user manual)",
                                          "NOTE: further instances of this message"};
    for (size_t i = 0; i < G_N_ELEMENTS(NOTICES); i++) {
        if (g_str_has_prefix(line, NOTICES[i])) {
            return true;
        }
    }
    return *line == '\0';
}

// Without the "==1234== " that opens each line.
static const char *message_of_line(const char *line) {
    const char *end = g_str_has_prefix(line, "==") ? strstr(line + 2, "==") : NULL;
    return end ? end + 2 + (end[2] == ' ') : line;
}

static void read_report(Verdict *verdict, const char *logs, const char *file) {
    g_autofree char *path = g_build_filename(logs, file, NULL);
    g_autofree char *report = NULL;
    GError *error = NULL;
    if (!g_file_get_contents(path, &report, NULL, &error)) {
        verdict_set_error(verdict, error);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    g_autoptr(GString) findings = g_string_new(NULL);
    for (size_t i = 0, shown = 0; lines[i] && shown < SHOWN_LINES; i++) {
        if (!is_harmless(message_of_line(lines[i]))) {
            g_string_append_printf(findings, "\n%s", message_of_line(lines[i]));
            shown++;
        }
    }
    if (findings->len > 0) {
        verdict_add_failure(verdict, "memcheck", "valgrind reports, in %.*s:%s",
                            (int)(strlen(file) - strlen(EXTENSION)), file, findings->str);
    }
}

void memcheck_read_reports(Verdict *verdict, const char *logs) {
    GError *error = NULL;
    g_autoptr(GDir) listing = g_dir_open(logs, 0, &error);
    if (!listing) {
        verdict_set_error(verdict, error);
        return;
    }
    g_autoptr(GList) files = NULL;
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, EXTENSION)) {
            files = g_list_insert_sorted(files, arena_strdup(verdict->arena, name), (GCompareFunc)strcmp);
        }
    }
    for (const GList *file = files; file; file = file->next) {
        read_report(verdict, logs, file->data);
    }
}
