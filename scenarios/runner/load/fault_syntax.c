#include "scenarios/runner/load/fault_syntax.h"

const char *const FAULT_KEY_NAMES[FAULT_KEY_COUNT] = {
    [KEY_MESSAGE] = "message",
    [KEY_STAGE] = "stage",
    [KEY_DATASET] = "dataset",
    [KEY_PARTITIONS] = "partitions",
    [KEY_PARTITION] = "partition",
    [KEY_ATTEMPT] = "attempt",
    [KEY_REDUCERS] = "reducers",
    [KEY_EXECUTOR] = "executor",
    [KEY_HOST] = "host",
    [KEY_JOB] = "job",
    [KEY_POINT] = "point",
    [KEY_EVERY] = "every",
    [KEY_FILE] = "file",
    [KEY_TIMES] = "times",
    [KEY_RESTART] = "restart",
    [KEY_FROM] = "from",
    [KEY_MIGRATE] = "migrate",
    [KEY_AT] = "at",
    [KEY_UNTIL] = "until",
    [KEY_OPTIONAL] = "optional",
    [KEY_NTH] = "nth",
};

const char *const DAMAGED_FILES_NAMES[DAMAGED_FILES_COUNT] = {
    [FILES_BOTH] = "both", [FILES_DATA] = "data", [FILES_INDEX] = "index"};

const char *const ISOLATION_NAMES[ISOLATION_COUNT] = {
    [FROM_PEERS] = "peers", [FROM_DRIVER] = "driver", [FROM_ALL] = "all"};

#define HAS(key) KEY_BIT(KEY_##key)
#define TASKS (HAS(STAGE) | HAS(PARTITIONS) | HAS(ATTEMPT))
#define ONE_TASK (HAS(STAGE) | HAS(PARTITION) | HAS(ATTEMPT))

static const Syntax MOMENTS[MOMENT_KIND_COUNT] = {
    [MOMENT_STAGE_START] = {HAS(STAGE), .main = KEY_STAGE},
    [MOMENT_STAGE_DONE] = {HAS(STAGE), .main = KEY_STAGE},
    [MOMENT_TASK_START] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MOMENT_TASK_AT] = {ONE_TASK | HAS(EXECUTOR) | HAS(POINT), .main = KEY_STAGE},
    [MOMENT_TASK_DONE] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MOMENT_TASK_FAILED] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MOMENT_FETCH_FAILED] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MOMENT_JOB_DONE] = {HAS(JOB), .main = KEY_JOB},
    [MOMENT_OUTPUT_MOVED] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MOMENT_BLOCK_MOVED] = {HAS(EXECUTOR), .main = KEY_EXECUTOR},
};

static const Syntax MESSAGES[MESSAGE_COUNT + 1] = {
    [MESSAGE_REPORT] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MESSAGE_COMMIT_REQUEST] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MESSAGE_COMMIT_REPLY] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MESSAGE_LAUNCH_FAILED] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
    [MESSAGE_EXECUTOR_LOST] = {HAS(EXECUTOR), .main = KEY_EXECUTOR},
    [MESSAGE_EXECUTOR_ADDED] = {HAS(EXECUTOR), .main = KEY_EXECUTOR},
    [MESSAGE_EXECUTOR_SILENT] = {HAS(EXECUTOR), .main = KEY_EXECUTOR},
    [MESSAGE_EXECUTOR_LEAVING] = {HAS(EXECUTOR), .main = KEY_EXECUTOR},
    [MESSAGE_INTERNAL] = {ONE_TASK, .main = KEY_STAGE},
    [MESSAGE_CHECK_REPLY] = {HAS(STAGE), .main = KEY_STAGE},
    [MESSAGE_TIMER] = {0, .main = KEY_NTH},
    [MESSAGE_COUNT] = {ONE_TASK | HAS(EXECUTOR), .main = KEY_STAGE},
};

Syntax fault_syntax(FaultKind kind, MessageKind message) {
    const FaultKindInfo *info = &FAULT_KINDS[kind];
    Syntax syntax = {info->keys, KEY_BIT(info->main) | (info->keys & HAS(EVERY)), info->main};
    if (info->trigger == TRIGGER_POINT || info->trigger == TRIGGER_FETCH) {
        syntax.required &= ~HAS(STAGE); // an executor or a host will do instead
    }
    if (syntax_has(syntax, KEY_MESSAGE)) {
        syntax.keys |=
            syntax_has(MESSAGES[message], KEY_PARTITION) ? TASKS | HAS(EXECUTOR) : MESSAGES[message].keys;
    }
    return syntax;
}

Syntax moment_syntax(MomentKind kind, MessageKind message) {
    Syntax syntax = kind == MOMENT_MESSAGE ? MESSAGES[message] : MOMENTS[kind];
    syntax.keys |= HAS(NTH);
    return syntax;
}
