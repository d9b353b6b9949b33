// What `submit` and `verify` both take.
#pragma once

#include "scenarios/runner/cli/command.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/spark/verify/runs.h"

typedef struct {
    char *check, *html, *junit, *scratch, *timeout;
    GStrv outputs;
    gboolean allow_cluster, json;

    GStrv operands;
    const char *const *arguments; // those after "--"
    int64_t timeout_ms;
} SparkFlags;

// clang-format off
#define SPARK_FLAG_ENTRIES(flags) \
    {"check", 0, 0, G_OPTION_ARG_FILENAME, &(flags).check, "Run this after each run; its status and output must be as without faults", "CMD"}, \
    {"output", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(flags).outputs, "Also compare this file or folder, and put it back between runs", "PATH"}, \
    {"allow-cluster", 0, 0, G_OPTION_ARG_NONE, &(flags).allow_cluster, "Allow a master that is not local", NULL}, \
    {"json", 0, 0, G_OPTION_ARG_NONE, &(flags).json, "Print the report as JSON, and nothing else on standard output", NULL}, \
    {"junit", 0, 0, G_OPTION_ARG_FILENAME, &(flags).junit, "Also write the verdict as JUnit XML", "FILE"}, \
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &(flags).html, "Also write the report as a page", "FILE"}, \
    {"scratch", 0, 0, G_OPTION_ARG_FILENAME, &(flags).scratch, "Make the scratch folder here (default: $TMPDIR)", "DIR"}, \
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &(flags).timeout, "Stop a run of the application after this much wall time", "TIME"}
// clang-format on

// Parses the options before "--", after which there must be something.
bool spark_flags_parse(SparkFlags *flags, const CommandLine *line, int argc, char **argv, GError **error);
void spark_flags_clear(SparkFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SparkFlags, spark_flags_clear)

// Calls `work` with a scratch folder and with Ctrl-C deferred, and cleans up after it.
typedef ExitStatus (*SparkWork)(void *context, const RunsOptions *options);
ExitStatus spark_flags_run(const SparkFlags *flags, SparkWork work, void *context);
