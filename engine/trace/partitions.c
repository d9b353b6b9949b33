#include "engine/trace/partitions.h"

#include <stdlib.h>

static int compare_partitions(const void *left, const void *right) {
    const TaskId *a = left;
    const TaskId *b = right;
    return a->stage != b->stage ? a->stage - b->stage : a->partition - b->partition;
}

void partitions_sort(TaskId *tasks, int32_t count) {
    if (count > 1) {
        qsort(tasks, (size_t)count, sizeof *tasks, compare_partitions);
    }
}

void partitions_describe(GString *out, const Graph *graph, const TaskId *tasks, int32_t count) {
    enum {
        MOST_SHOWN = 24
    };
    int32_t in_stage = 0;
    for (int32_t i = 0; i < count; i++) {
        if (in_stage++ == 0) {
            g_string_append_printf(out, "%s%s[%d", i ? ", " : "", graph->stages[tasks[i].stage].name,
                                   tasks[i].partition);
        } else if (in_stage <= MOST_SHOWN) {
            g_string_append_printf(out, ", %d", tasks[i].partition);
        }
        if (i + 1 == count || tasks[i + 1].stage != tasks[i].stage) {
            if (in_stage > MOST_SHOWN) {
                g_string_append_printf(out, " and %d more", in_stage - MOST_SHOWN);
            }
            g_string_append_c(out, ']');
            in_stage = 0;
        }
    }
    g_string_append(out, count ? "" : "nothing");
}
