#include "engine/cluster/world.h"

void world_check_report(World *world, const Event *report, Resume last_answer) {
    const bool disk_really_full = report->reason == REASON_DISK_FULL && last_answer != RESUME_DISK_FULL;
    if (!world->error && report->type == EVENT_TASK_FAILED &&
        (disk_really_full || report->reason == REASON_TESTBED)) {
        fail_testbed(&world->error, "a task could not run on this machine: %s",
                     report->text ? report->text : "no cause given");
    }
}
