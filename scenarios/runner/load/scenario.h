// A scenario file, checked and resolved. Every mistake in it is an ERROR_INPUT with file:line:column.
#pragma once

#include "engine/plan/plan.h"
#include "engine/trace/trace.h"
#include "faults/oracle/oracle.h"
#include "faults/sequence/sequencer.h"

typedef struct {
    bool any; // the oracle alone judges how it ends
    bool aborted;
    const char *error; // part of the message, or NULL
} ExpectedOutcome;

// Sorted by stage and partition; a partition may be listed more than once.
typedef struct {
    bool given;
    const TaskId *tasks; // `attempt` is unused
    int32_t count;
} ExpectedPartitions;

typedef enum {
    METRIC_ATTEMPTS,
    METRIC_TASKS_LAUNCHED,
    METRIC_RECORDS_READ,
    METRIC_SHUFFLE_RECORDS,
    METRIC_SHUFFLE_BYTES,
    METRIC_SPILLS,
    METRIC_SPILLED_BYTES,
    METRIC_PEAK_MEMORY,

    METRIC_COUNT
} StageMetric;

extern const char *const METRIC_NAMES[METRIC_COUNT];

typedef struct {
    int32_t stage;
    StageMetric metric;
    int64_t min, max; // inclusive; 0 and INT64_MAX where left out
} StageBound;

typedef struct {
    // With one entry and `outcome_per_job` false, the run's: aborted if any job aborted.
    const ExpectedOutcome *outcomes;
    bool outcome_per_job;
    ExpectedPartitions recomputed;
    ExpectedPartitions retried;
    const Value *results; // one for each job, or NULL
    const StageBound *bounds;
    int32_t bound_count;
    bool violations[ORACLE_RULE_COUNT];
    const char *known_failure;
    bool same_result;
} Expectations;

// A file that it reads, with `digest` left 0: `path` as written, `InputFile` as found.
typedef struct {
    TraceInput recorded;
    InputFile found;
} ScenarioInput;

typedef struct {
    Arena *arena; // holds all of it
    const char *name;
    const char *path;
    const char *folder; // absolute; input paths start from it
    const char *text;   // YAML that loads to this same scenario with no include, matrix or override
    const Plan *plan;
    Setup setup;
    uint64_t seed;
    Order order;
    bool order_given;      // and not left to its default
    bool order_overridden; // by --set: of the expectations, only outcome and results hold
    int64_t memory;
    int64_t max_result_size;
    int64_t max_scratch; // 0: half the free disk
    const Fault *faults;
    int32_t fault_count;
    Expectations expect;
    const ScenarioInput *inputs; // each once
    int32_t input_count;
} Scenario;

void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

// One scenario for each combination of the matrix, in an array that frees them. `overrides` are --set's
// "cluster.recovery=executor", NULL-terminated, or NULL.
GPtrArray *scenarios_load(const char *path, const char *const *overrides, GError **error);

// Loads a `text`. With `confined`, as for a stranger's trace, no input may lie outside `folder`; inputs that
// were recorded as absolute or with ".." are looked for at `scenario_confined_path` inside it.
Scenario *scenario_parse(const char *text, const char *label, const char *folder, bool confined,
                         GError **error);
char *scenario_confined_path(const char *input_path);

// As if it stood in the current folder.
Scenario *scenario_parse_with_overrides(const char *text, const char *label, const char *const *overrides,
                                        GError **error);

bool is_named_as_scenario(const char *path);

// Scenario files under files and folders, each folder sorted and without its _*.yaml. A path with none is an
// error.
GPtrArray *scenario_files_find(const char *const *paths, GError **error);
