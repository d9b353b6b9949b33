#include "scenarios/runner/run/task_settings.h"

#include <sys/statvfs.h>

static int64_t scratch_limit(const Scenario *scenario, const char *folder) {
    g_autofree char *parent = g_path_get_dirname(folder);
    struct statvfs disk;
    if (scenario->max_scratch > 0 || statvfs(parent, &disk) != 0) {
        return scenario->max_scratch > 0 ? scenario->max_scratch : INT64_MAX;
    }
    return (int64_t)(disk.f_bavail * disk.f_frsize / 2);
}

TaskSettings task_settings_for(const Scenario *scenario, const char *folder, bool reference) {
    const Setup *setup = &scenario->setup;
    return (TaskSettings){
        .plan = scenario->plan,
        .folder = folder,
        .seed = scenario->seed,
        .memory = scenario->memory / setup->cluster.cores,
        .max_result_size = scenario->max_result_size,
        .max_scratch = MAX(1, scratch_limit(scenario, folder) /
                                  (reference && scenario->max_scratch == 0 ? 1 : setup->cluster.executors)),
        .scratch_limited_by_disk = scenario->max_scratch == 0,
        .fetch_retries = setup->policy.fetch_retries,
        .hosts = setup->cluster.hosts,
        .remote_shuffle = setup->policy.remote_shuffle && !reference,
        .blames_own_link = setup->policy.exclude_after > 0,
        .shuffle_service = setup->policy.shuffle_service && !reference,
        .checksums = setup->policy.checksums,
        .all_local = reference};
}
