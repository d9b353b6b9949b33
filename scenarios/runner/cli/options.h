// Options that several commands share.
#pragma once

#include "scenarios/runner/backends/backends.h"
#include "scenarios/runner/run/suite.h"

// Leaves `number` as it is if the option was not given.
bool parse_number(const char *option, const char *text, int64_t least, int64_t most, int64_t *number,
                  GError **error);

// "90", "1.5s", "500ms", "5m", "2h"; a bare number is seconds.
bool parse_duration(const char *option, const char *text, int64_t *milliseconds, GError **error);

// "I/N", for I from 1 to N. 0 means N, so counting from 0 covers every shard too. NULL is the whole.
bool parse_shard(const char *text, Shard *shard, GError **error);

// NULL is BACKEND_LOCAL.
bool parse_backend(const char *text, const Backend **backend, GError **error);

// What --design gives, however often it is repeated.
bool parse_design(const GStrv values, Design *design, GError **error);
// clang-format off
#define DESIGN_FLAG_ENTRY(values) \
    {"design", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(values), "Judge by these traits of a scheduler's design (see restage designs)", "TRAIT,..."}
// clang-format on

// What --skip gives, however often it is repeated. `skipped` is by OracleRule.
bool parse_skipped(const GStrv values, bool *skipped, GError **error);

// --set's values, with those of --seed and --design, if any, as more. The design has been checked.
GStrv all_overrides(const GStrv overrides, const char *seed, const GStrv design);

// Whether standard error is a terminal that can show a line of progress.
bool wants_progress(void);

// What `run` and `replay` both take.
typedef struct {
    gboolean json;
    gboolean memcheck;
    gboolean stages;
    char *trace_dir;
    char *scratch;
    char *timeout;
    char *scheduler;
    char *defect;
    GStrv design;
} TrialFlags;

// clang-format off
#define TRIAL_FLAG_ENTRIES(flags) \
    {"json", 0, 0, G_OPTION_ARG_NONE, &(flags).json, "Print a JSON object for each scenario, and nothing else", NULL}, \
    {"stages", 0, 0, G_OPTION_ARG_NONE, &(flags).stages, "Also print each stage's records, bytes, spills and memory", NULL}, \
    {"memcheck", 0, 0, G_OPTION_ARG_NONE, &(flags).memcheck, "Put the driver and every executor under valgrind", NULL}, \
    {"trace-dir", 0, 0, G_OPTION_ARG_FILENAME, &(flags).trace_dir, "Keep every run's trace and logs here, passing ones too", "DIR"}, \
    {"scratch", 0, 0, G_OPTION_ARG_FILENAME, &(flags).scratch, "Make scratch folders here (default: $TMPDIR)", "DIR"}, \
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &(flags).timeout, "Give up on a scenario after this much wall time (default: 10m)", "TIME"}, \
    {"scheduler", 0, 0, G_OPTION_ARG_FILENAME, &(flags).scheduler, "Put this program in the scheduler's seat, or Spark's own: spark", "CMD"}, \
    DESIGN_FLAG_ENTRY((flags).design), \
    {"defect", 0, 0, G_OPTION_ARG_STRING, &(flags).defect, "Wrap the scheduler in a known mistake (see restage defects)", "NAME"}
// clang-format on

// The options borrow from the flags. A defect of "none" becomes NULL.
bool trial_flags_apply(const TrialFlags *flags, TrialOptions *options, GError **error);
void trial_flags_clear(TrialFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialFlags, trial_flags_clear)

// Puts a verdict's error on standard error too, unless its reader has just seen it on standard output.
void repeat_error(const Verdict *verdict, bool json);
