#include "scenarios/runner/cli/options.h"

#include "scenarios/runner/cli/command.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool parse_number(const char *option, const char *text, int64_t least, int64_t most, int64_t *number,
                  GError **error) {
    return !text || g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           fail_input(error, "%s takes a number from %" PRId64 " to %" PRId64 ", not '%s'", option, least,
                      most, text);
}

bool parse_duration(const char *option, const char *text, int64_t *milliseconds, GError **error) {
    static const struct {
        const char *suffix;
        double milliseconds;
    } UNITS[] = {{"", 1e3}, {"s", 1e3}, {"ms", 1}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}};
    char *suffix = NULL;
    const double amount = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; amount > 0 && i < G_N_ELEMENTS(UNITS); i++) {
        if (strcmp(suffix, UNITS[i].suffix) == 0 && amount * UNITS[i].milliseconds < 1e15) {
            *milliseconds = (int64_t)ceil(amount * UNITS[i].milliseconds);
            return true;
        }
    }
    return fail_input(error, "%s takes a time such as 30s, 500ms or 5m, not '%s'", option, text);
}

bool parse_shard(const char *text, Shard *shard, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", 2);
    gint64 index = 0;
    gint64 count = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[1], 10, 1, INT32_MAX, &count, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 0, count, &index, NULL)) {
        return fail_input(error, "--shard takes I/N with I from 1 to N, such as 2/3, not '%s'", text);
    }
    *shard = (Shard){(int32_t)((index + count - 1) % count), (int32_t)count};
    return true;
}

bool parse_backend(const char *text, const Backend **backend, GError **error) {
    *backend = text ? backend_named(text) : &BACKEND_LOCAL;
    if (*backend) {
        return true;
    }
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; BACKENDS[i]; i++) {
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", BACKENDS[i]->name);
    }
    return fail_input(error, "--on takes one of %s, not '%s'", known->str, text);
}

bool parse_design(const GStrv values, Design *design, GError **error) {
    for (char *const *value = values; value && *value; value++) {
        if (!design_parse(design, *value, error)) {
            g_prefix_error(error, "--design: ");
            return false;
        }
    }
    return true;
}

bool parse_skipped(const GStrv values, bool *skipped, GError **error) {
    for (char *const *value = values; value && *value; value++) {
        if (!oracle_parse_rules(*value, skipped, error)) {
            g_prefix_error(error, "--skip: ");
            return false;
        }
    }
    return true;
}

GStrv all_overrides(const GStrv overrides, const char *seed, const GStrv design) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (overrides) {
        g_strv_builder_addv(all, (const char **)overrides);
    }
    if (seed) {
        g_autofree char *override = g_strconcat("seed=", seed, NULL);
        g_strv_builder_add(all, override);
    }
    Design traits = 0;
    if (design && parse_design(design, &traits, NULL)) {
        g_autoptr(GString) override = g_string_new("cluster.design=[");
        design_describe(override, traits);
        g_strv_builder_add(all, g_string_append_c(override, ']')->str);
    }
    return g_strv_builder_end(all);
}

bool wants_progress(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool trial_flags_apply(const TrialFlags *flags, TrialOptions *options, GError **error) {
    options->memcheck = flags->memcheck;
    options->results_json = flags->json;
    options->scratch = flags->scratch;
    options->scheduler.command = flags->scheduler;
    options->scheduler.defect = g_strcmp0(flags->defect, "none") == 0 ? NULL : flags->defect;
    options->keep_folder = flags->trace_dir;
    options->keep = flags->trace_dir ? KEEP_EVERY_RUN : options->keep;
    options->progress = wants_progress();
    return parse_design(flags->design, &(Design){0}, error) &&
           scheduler_choice_check(&options->scheduler, error) &&
           (!flags->timeout || parse_duration("--timeout", flags->timeout, &options->timeout_ms, error));
}

void trial_flags_clear(TrialFlags *flags) {
    g_free(flags->trace_dir);
    g_free(flags->scratch);
    g_free(flags->timeout);
    g_free(flags->scheduler);
    g_free(flags->defect);
    g_strfreev(flags->design);
}

void repeat_error(const Verdict *verdict, bool json) {
    struct stat out;
    struct stat err;
    const bool one_reader = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
                            out.st_dev == err.st_dev && out.st_ino == err.st_ino;
    if (verdict->kind == VERDICT_ERROR && (json || !one_reader)) {
        report_error(verdict->error);
    }
}
