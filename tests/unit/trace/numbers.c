// Binary traces that users have stored hold these numbers.
#include "engine/trace/event.h"

#include <criterion/criterion.h>

static void expect_numbered(const char *const *names, const char *released) {
    g_auto(GStrv) words = g_strsplit(released, " ", -1);
    for (int i = 0; words[i]; i++) {
        cr_expect_str_eq(names[i], words[i]);
    }
}

Test(trace, released_names_keep_their_numbers) {
    expect_numbered(
        EVENT_TYPE_NAMES,
        "job_submitted job_cancelled task_succeeded task_failed fetch_failed cache_missed commit_requested "
        "launch_failed executor_silent executor_lost executor_added outputs_checked timer_fired speculate "
        "launch cancel_task register unregister check_outputs commit_reply set_timer job_succeeded "
        "job_aborted fault_fired task_at output_destroyed block_evicted fetch_dropped executor_died "
        "executor_stopped executor_resumed hold_started hold_released reply_delivered stage_started "
        "stage_done job_done result reference leftover run_ended cleanup_checked");
    expect_numbered(REASON_NAMES,
                    "none killed error disk_full commit_denied cancelled fatal fetch_failed found_missing "
                    "executor_lost collateral rollback task_failures stage_attempts no_executors deleted "
                    "corrupted truncated dropped timed_out hung");
    expect_numbered(POINT_NAMES, "start fetch after_fetch record write before_commit after_commit");
}
