#include "scenarios/runner/report/side_by_side.h"

#include "engine/trace/partitions.h"

enum {
    ROW_COUNT = 4
};

typedef struct {
    const char *cells[ROW_COUNT];
} TableColumn;

static const char *describe(const Verdict *verdict, const Partitions *partitions, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    partitions_describe(text, &verdict->scenario->setup.graph, partitions->items, partitions->count);
    return arena_strdup(arena, text->str);
}

static TableColumn column_of(const char *title, const Verdict *verdict, Arena *arena) {
    const Summary *summary = &verdict->summary;
    return (TableColumn){{title, describe(verdict, &summary->recomputed, arena),
                          describe(verdict, &summary->retried, arena),
                          summary->aborted ? "aborted" : "succeeded"}};
}

static void describe_table(GString *out, const Verdict *verdict) {
    static const char *const LABELS[ROW_COUNT] = {"", "recomputed", "retried", "outcome"};
    g_autoptr(Arena) arena = arena_new();
    const TableColumn own = column_of("restage", verdict->counterpart, arena);
    const TableColumn other = column_of(verdict->engine_title, verdict, arena);
    glong width = 0;
    for (int row = 0; row < ROW_COUNT; row++) {
        width = MAX(width, g_utf8_strlen(own.cells[row], -1));
    }
    for (int row = 0; row < ROW_COUNT; row++) {
        g_string_append_printf(out, "%-12s%s%*s   %s\n", LABELS[row], own.cells[row],
                               (int)(width - g_utf8_strlen(own.cells[row], -1)), "", other.cells[row]);
    }
}

void side_by_side_describe(GString *out, const Verdict *verdict) {
    if (verdict->counterpart && !verdict->counterpart->error && verdict->scenario->fault_count > 0) {
        describe_table(out, verdict);
    }
    for (int32_t i = 0; i < verdict->differences.count; i++) {
        const Failure *difference = &verdict->differences.items[i];
        if (!g_str_equal(difference->check, "recomputed") && !g_str_equal(difference->check, "retried")) {
            g_string_append_printf(out, "not asked of %s: %s\n", verdict->engine_title, difference->message);
        }
    }
}
