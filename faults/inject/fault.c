#include "faults/inject/fault.h"

const char *const MOMENT_NAMES[MOMENT_KIND_COUNT] = {
    [MOMENT_NEVER] = "never",
    [MOMENT_STAGE_START] = "stage_start",
    [MOMENT_STAGE_DONE] = "stage_done",
    [MOMENT_TASK_START] = "task_start",
    [MOMENT_TASK_AT] = "task_at",
    [MOMENT_TASK_DONE] = "task_done",
    [MOMENT_TASK_FAILED] = "task_failed",
    [MOMENT_FETCH_FAILED] = "fetch_failed",
    [MOMENT_JOB_DONE] = "job_done",
    [MOMENT_OUTPUT_MOVED] = "output_moved",
    [MOMENT_BLOCK_MOVED] = "block_moved",
};

const char *const MESSAGE_NAMES[MESSAGE_COUNT] = {
    [MESSAGE_REPORT] = "report",
    [MESSAGE_COMMIT_REQUEST] = "commit_request",
    [MESSAGE_COMMIT_REPLY] = "commit_reply",
    [MESSAGE_LAUNCH_FAILED] = "launch_failed",
    [MESSAGE_EXECUTOR_LOST] = "executor_lost",
    [MESSAGE_EXECUTOR_ADDED] = "executor_added",
    [MESSAGE_EXECUTOR_SILENT] = "executor_silent",
    [MESSAGE_CHECK_REPLY] = "check_reply",
    [MESSAGE_TIMER] = "timer",
    [MESSAGE_EXECUTOR_LEAVING] = "executor_leaving",
    [MESSAGE_INTERNAL] = "internal",
};

Moment moment_of_kind(MomentKind kind) {
    return (Moment){.kind = kind, .task = {NONE, NONE, NONE}, .executor = NONE, .job = NONE, .nth = 1};
}

Fault fault_of_kind(FaultKind kind) {
    return (Fault){.kind = kind,
                   .stage = NONE,
                   .attempt = NONE,
                   .times = 1,
                   .executor = NONE,
                   .host = NONE,
                   .dataset = NONE,
                   .job = NONE,
                   .restart = true,
                   .migrate = true,
                   .at = moment_of_kind(MOMENT_NONE),
                   .until = moment_of_kind(MOMENT_NONE)};
}
