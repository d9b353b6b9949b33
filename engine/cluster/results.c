#include "engine/cluster/results.h"

#include "engine/base/files.h"

bool results_init(Results *results, const TaskSettings *settings, GError **error) {
    *results = (Results){.settings = *settings,
                         .by_job = g_new0(JobResult *, plan_graph(settings->plan)->job_count)};
    g_autofree char *shared = store_shared_path(settings->folder);
    return make_folder(settings->folder, error) && make_folder(shared, error);
}

void results_clear(Results *results) {
    for (int32_t j = 0; results->by_job && j < plan_graph(results->settings.plan)->job_count; j++) {
        g_clear_pointer(&results->by_job[j], job_result_free);
    }
    g_clear_pointer(&results->by_job, g_free);
    g_clear_pointer(&results->last_failure, g_free);
}

const char *results_finish_stage(Results *results, World *world, int32_t stage, const TaskId *parts,
                                 int32_t count) {
    const Graph *graph = plan_graph(results->settings.plan);
    g_autoptr(GError) error = NULL;
    if (graph->stages[stage].kind == STAGE_SAMPLE) {
        sample_finish(&results->settings, parts, count, &error);
    }
    for (int32_t j = 0; j < graph->job_count; j++) {
        if (graph->jobs[j].stage == stage) {
            results->by_job[j] = job_result_new(&results->settings, j, parts, count, &error);
        }
    }
    if (!error) {
        return NULL;
    }
    g_free(results->last_failure);
    results->last_failure = g_strdup(error->message);
    if (error_code(error) == ERROR_TESTBED && !world->error) {
        world->error = g_steal_pointer(&error);
    }
    return results->last_failure;
}

void results_keep_succeeded(Results *results, const EventList *events) {
    const int32_t count = plan_graph(results->settings.plan)->job_count;
    g_autofree bool *succeeded = g_new0(bool, count);
    for (int32_t i = 0; i < events->count; i++) {
        if (events->items[i].type == EVENT_JOB_DONE) {
            succeeded[events->items[i].number] = events->items[i].reason == REASON_NONE;
        }
    }
    for (int32_t j = 0; j < count; j++) {
        if (!succeeded[j]) {
            g_clear_pointer(&results->by_job[j], job_result_free);
        }
    }
}
