// librestage: run fault scenarios, with the built-in scheduler or your own, and read the verdicts.
// docs/library.md is the manual. Threads may call it side by side.
#ifndef RESTAGE_H
#define RESTAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// ---- Your own scheduler. docs/schedulers.md names the events, the commands and their fields.

typedef struct {
    const char *name;
    int32_t partitions;
    bool is_map;            // a ShuffleMapStage
    bool commits;           // its tasks ask before they commit a file
    const int32_t *parents; // the map stages that it reads, by index
    int32_t parent_count;
} RestageStage;

typedef struct {
    const RestageStage *stages;
    int32_t stage_count;
    int32_t executors;
    int32_t cores;
    int32_t max_task_failures;
    int32_t max_stage_attempts;
    const char *json; // all of it, as a trace's header: datasets, caches, hosts and the policy too
} RestageSetup;

typedef struct {
    int32_t stage, partition, attempt;
} RestageTask;

typedef struct {
    int32_t dataset, partition, executor;
} RestageBlock;

// An event or a command. Fields that its type does not have are ignored; null is -1.
typedef struct {
    const char *type; // "task_succeeded", "launch", ...
    RestageTask task; // or just its stage
    int32_t executor, incarnation;
    RestageTask copy;
    const char *reason;
    const char *text;
    int64_t number, delay;
    bool speculative, granted, replaced, files_lost;
    int32_t count; // of whichever list the type has
    const int32_t *partitions;
    const RestageBlock *blocks;
    const RestageTask *copies;
} RestageEvent;

typedef struct RestageCommands RestageCommands;

// Copies the command. One that makes no sense ends the run with RESTAGE_BAD_INPUT.
void restage_send(RestageCommands *commands, const RestageEvent *command);

// Called from `begin` with its setup, this is the answer to step 0: the traits of the scheduler's design, and
// the newer kinds of event that it handles. Each list ends with NULL, or is NULL, and is copied.
void restage_declare(const RestageSetup *setup, const char *const *design, const char *const *handles);

// Both are called on the thread that called restage_run. What they are given lasts until that run ends.
typedef struct {
    void (*begin)(void *context, const RestageSetup *setup); // once for each run
    void (*step)(void *context, const RestageEvent *event, RestageCommands *commands);
    void *context;
} RestageScheduler;

// ---- Running and checking

// All zeros is a plain run. Each field is the option of `restage run` with the like name.
typedef struct {
    const char *const *set; // "cluster.recovery=executor", ...; ends with NULL
    const char *defect;
    const RestageScheduler *scheduler;
    bool memcheck;
    bool simulate;
    const char *trace_dir;
    const char *scratch;
    int64_t timeout_ms; // not with a scheduler of your own, which makes your process the driver
} RestageOptions;

// The same numbers as the command's exit statuses.
typedef enum {
    RESTAGE_PASSED = 0,
    RESTAGE_FAILED = 1,
    RESTAGE_BAD_INPUT = 2,
    RESTAGE_COULD_NOT_RUN = 3, // or the verdict is inconclusive
} RestageStatus;

typedef struct {
    const char *name; // an oracle rule such as "only-missing", a key of `expect`, "faults" or "memcheck"
    const char *message;
} RestageFinding;

typedef struct {
    const char *stage;
    int32_t partition;
} RestagePartition;

typedef struct RestageVerdict RestageVerdict;
struct RestageVerdict {
    RestageStatus status; // the worst of this verdict and those after it
    const char *text;     // what the command would print
    const char *json;     // what --json would print; NULL if there was nothing to judge
    const char *trace;    // where it was kept, or NULL
    const RestageFinding *findings;
    size_t finding_count;
    const RestagePartition *recomputed;
    size_t recomputed_count;
    const RestagePartition *retried;
    size_t retried_count;
    const RestageVerdict *next; // for the next combination of a matrix
};

// None returns NULL: a mistake is a verdict with that status. `options` may be NULL.
RestageVerdict *restage_run(const char *scenario_file, const RestageOptions *options);
RestageVerdict *restage_check(const char *trace_file);
// As `check --design`. For a run, put "cluster.design=[TRAIT, TRAIT]" in `set`.
RestageVerdict *restage_check_design(const char *trace_file, const char *design);

// Frees what one of them returned, and all that it points to.
void restage_free(RestageVerdict *verdict);

const char *restage_version(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
