#include "scenarios/runner/run/run_progress.h"

#include "scenarios/runner/run/progress_line.h"

enum {
    QUIET_US = 500 * 1000, // a run this short shows no progress
    REDRAW_US = 100 * 1000,
};

RunProgress *run_progress_new(int terminal, const Graph *graph, const char *phase, Arena *arena) {
    RunProgress *progress = ARENA_NEW(arena, RunProgress, 1);
    progress->terminal = terminal;
    progress->graph = graph;
    progress->phase = phase;
    progress->next_redraw = g_get_monotonic_time() + QUIET_US;
    progress->registered = ARENA_NEW(arena, int32_t, graph->stage_count);
    return progress;
}

static void redraw(RunProgress *progress) {
    progress->next_redraw = g_get_monotonic_time() + REDRAW_US;
    const GraphStage *stage = &progress->graph->stages[progress->stage];
    g_autofree char *line = g_strdup_printf("%d/%d tasks of %s%s", progress->registered[progress->stage],
                                            stage->partitions, stage->name, progress->phase);
    progress_line_show(progress->terminal, line);
}

bool run_progress_on_step(void *context, EventList *events, int32_t first) {
    RunProgress *progress = context;
    if (progress->terminal < 0) {
        return true;
    }
    for (int32_t i = first; i < events->count; i++) {
        const Event *event = &events->items[i];
        if (event->type == EVENT_REGISTER || event->type == EVENT_UNREGISTER) {
            progress->stage = event->task.stage;
            progress->registered[event->task.stage] += event->type == EVENT_REGISTER ? 1 : -1;
        }
    }
    if (!progress->hidden && g_get_monotonic_time() >= progress->next_redraw) {
        redraw(progress);
    }
    return true;
}
