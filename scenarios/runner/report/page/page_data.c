#include "scenarios/runner/report/page/page_data.h"

#include "scenarios/runner/report/violations.h"

enum {
    MOST_LISTED = 12000, // attempts or cells; past it, first runs are only counted
    MOST_MARKS = 500,
    AGGREGATED_CELLS = 1024,
    MOST_ROWS = 48,
    SLICES = 400,
};

// What happened to a partition, least remarkable first. page.js has the same list.
typedef enum {
    FATE_NOT_RUN,
    FATE_ONCE,
    FATE_UNREPAIRED,
    FATE_SPECULATED,
    FATE_RETRIED,
    FATE_LOST,
    FATE_ROLLBACK,
    FATE_COLLATERAL,
    FATE_NEEDLESS,

    FATE_COUNT
} Fate;

typedef struct {
    int32_t cell_size; // partitions
    char *cells;       // the most remarkable fate in each, as a digit
    int32_t launches[FATE_COUNT];
} StageView;

typedef struct {
    Json *json;
    Arena *arena;
    const TraceHeader *header;
    const EventList *events;
    const Judgement *judgement;
    GString *text;
    int32_t executors_in_row;
    int64_t first_us, last_us;
} Page;

static Fate fate_of(const Page *page, const AttemptRecord *attempt) {
    static const Fate BY_CAUSE[CAUSE_COUNT] = {[CAUSE_FIRST] = FATE_ONCE,
                                               [CAUSE_RETRY] = FATE_RETRIED,
                                               [CAUSE_SPECULATIVE] = FATE_SPECULATED,
                                               [CAUSE_LOST] = FATE_LOST,
                                               [CAUSE_COLLATERAL] = FATE_COLLATERAL,
                                               [CAUSE_ROLLBACK] = FATE_ROLLBACK,
                                               [CAUSE_UNEXPLAINED] = FATE_NEEDLESS};
    const bool unneeded = attempt->cause >= CAUSE_LOST && attempt->needed_by.stage == NONE &&
                          page->judgement->status[RULE_ONLY_NEEDED] == RULE_BROKEN;
    return unneeded ? FATE_NEEDLESS : BY_CAUSE[attempt->cause];
}

static void write_text(const Page *page, const char *key) {
    json_string(page->json, key, page->text->str);
    g_string_truncate(page->text, 0);
}

static void colour(StageView *views, TaskId task, Fate fate) {
    char *cell = &views[task.stage].cells[task.partition / views[task.stage].cell_size];
    *cell = (char)MAX(*cell, (char)('0' + fate));
}

static StageView *view_stages(const Page *page) {
    const Graph *graph = &page->header->setup.graph;
    int64_t partitions = 0;
    for (int32_t i = 0; i < graph->stage_count; i++) {
        partitions += graph->stages[i].partitions;
    }
    const int32_t most_cells = partitions <= MOST_LISTED ? MOST_LISTED : AGGREGATED_CELLS;
    StageView *views = ARENA_NEW(page->arena, StageView, graph->stage_count);
    for (int32_t i = 0; i < graph->stage_count; i++) {
        const int32_t count = graph->stages[i].partitions;
        views[i].cell_size = MAX(1, (count + most_cells - 1) / most_cells);
        const size_t cells = (size_t)((count + views[i].cell_size - 1) / views[i].cell_size);
        views[i].cells = memset(arena_alloc(page->arena, cells + 1), '0' + FATE_NOT_RUN, cells);
    }
    for (int32_t i = 0; i < page->judgement->attempts.count; i++) {
        const AttemptRecord *attempt = &page->judgement->attempts.items[i];
        colour(views, attempt->task, fate_of(page, attempt));
        views[attempt->task.stage].launches[fate_of(page, attempt)]++;
    }
    for (int32_t i = 0; i < page->events->count; i++) {
        const Event *event = &page->events->items[i];
        if (event->type == EVENT_UNREGISTER || event->type == EVENT_OUTPUT_DESTROYED) {
            colour(views, event->type == EVENT_UNREGISTER ? event->task : event->copy, FATE_UNREPAIRED);
        }
    }
    return views;
}

// `seen_by` and `pending` have room for every dataset.
static void write_parents(const Page *page, int32_t stage, int32_t *seen_by, int32_t *pending) {
    const Graph *graph = &page->header->setup.graph;
    json_open_array(page->json, "parents");
    int32_t count = 0;
    pending[count++] = graph->stages[stage].dataset;
    while (count > 0) {
        const GraphDataset *dataset = &graph->datasets[pending[--count]];
        for (int32_t i = 0; i < dataset->dependency_count; i++) {
            const Dependency *dependency = &dataset->dependencies[i];
            if (dependency->kind == DEPENDENCY_SHUFFLE) {
                json_int(page->json, NULL, dependency->stage);
            } else if (seen_by[dependency->parent] != stage + 1) {
                seen_by[dependency->parent] = stage + 1;
                pending[count++] = dependency->parent;
            }
        }
    }
    json_close_array(page->json);
}

static void write_stages(const Page *page) {
    const Graph *graph = &page->header->setup.graph;
    const StageView *views = view_stages(page);
    int32_t *seen_by = ARENA_NEW(page->arena, int32_t, graph->dataset_count);
    int32_t *pending = ARENA_NEW(page->arena, int32_t, graph->dataset_count);
    json_open_array(page->json, "stages");
    for (int32_t i = 0; i < graph->stage_count; i++) {
        json_open_object(page->json, NULL);
        json_string(page->json, "name", graph->stages[i].name);
        json_string(page->json, "kind", STAGE_KIND_NAMES[graph->stages[i].kind]);
        json_int(page->json, "partitions", graph->stages[i].partitions);
        json_int(page->json, "cellSize", views[i].cell_size);
        json_string(page->json, "cells", views[i].cells);
        json_int32s(page->json, "launches", views[i].launches, FATE_COUNT);
        write_parents(page, i, seen_by, pending);
        json_close_object(page->json);
    }
    json_close_array(page->json);
}

static int32_t end_of(const Page *page, const AttemptRecord *attempt) {
    return attempt->ended_at == NONE ? page->events->count - 1 : attempt->ended_at;
}

// Some events may carry no time, and a stranger's may carry any.
static double seconds_at(const Page *page, int32_t event) {
    const int64_t time_us = CLAMP(page->events->items[event].time_us, page->first_us, page->last_us);
    return (double)(time_us - page->first_us) / G_USEC_PER_SEC;
}

static void write_attempt(const Page *page, const AttemptRecord *attempt) {
    const Event *events = page->events->items;
    const int32_t numbers[] = {attempt->task.stage,
                               attempt->task.partition,
                               attempt->task.attempt,
                               events[attempt->launched_at].executor,
                               attempt->launched_at,
                               end_of(page, attempt),
                               (int32_t)fate_of(page, attempt)};
    json_open_array(page->json, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        json_int(page->json, NULL, numbers[i]);
    }
    json_double(page->json, NULL, seconds_at(page, attempt->launched_at));
    json_double(page->json, NULL, seconds_at(page, end_of(page, attempt)));
    if (attempt->ended_at == NONE) {
        g_string_append(page->text, "never ended");
    } else if (events[attempt->ended_at].type != EVENT_TASK_SUCCEEDED) {
        event_describe(page->text, &page->header->setup, &events[attempt->ended_at]);
    }
    write_text(page, NULL);
    if (attempt->cause != CAUSE_FIRST) {
        oracle_explain(page->text, page->header, page->events, attempt);
    }
    write_text(page, NULL);
    json_close_array(page->json);
}

static bool is_listed(const Page *page, const AttemptRecord *attempt, Fate fate) {
    const bool is_routine = fate == FATE_ONCE && attempt->registered_at != NONE;
    return fate_of(page, attempt) == fate && (page->judgement->attempts.count <= MOST_LISTED || !is_routine);
}

// The most remarkable attempts get room first. Of a kind that does not fit, an even sample stands for all.
static void write_attempts(const Page *page) {
    const AttemptRecord *attempts = page->judgement->attempts.items;
    int64_t room = MOST_LISTED;
    json_open_array(page->json, "attempts");
    for (Fate fate = FATE_NEEDLESS; fate >= FATE_ONCE; fate--) {
        int64_t total = 0;
        for (int32_t i = 0; i < page->judgement->attempts.count; i++) {
            total += is_listed(page, &attempts[i], fate);
        }
        const int64_t sample = MIN(total, room);
        int64_t seen = 0;
        for (int32_t i = 0; seen < total; i++) {
            if (is_listed(page, &attempts[i], fate) && seen++ * sample % total < sample) {
                write_attempt(page, &attempts[i]);
            }
        }
        room -= sample;
    }
    json_close_array(page->json);
}

static int32_t slice_at(const Page *page, int32_t event, bool by_time) {
    const double span =
        by_time ? (double)(page->last_us - page->first_us) / G_USEC_PER_SEC : page->events->count;
    const double position = by_time ? seconds_at(page, event) : event;
    return span > 0 ? MIN((int32_t)(position / span * SLICES), SLICES - 1) : 0;
}

// For each row of executors, how many attempts were running in each slice of the axis.
static void write_load(const Page *page, const char *key, bool by_time) {
    int32_t(*load)[SLICES + 1] = arena_alloc(page->arena, sizeof *load * MOST_ROWS);
    for (int32_t i = 0; i < page->judgement->attempts.count; i++) {
        const AttemptRecord *attempt = &page->judgement->attempts.items[i];
        int32_t *row = load[page->events->items[attempt->launched_at].executor / page->executors_in_row];
        const int32_t start = slice_at(page, attempt->launched_at, by_time);
        const int32_t end = slice_at(page, end_of(page, attempt), by_time);
        row[start]++;
        row[MAX(start, end) + 1]--;
    }
    json_open_array(page->json, key);
    for (int32_t row = 0; row * page->executors_in_row < page->header->setup.cluster.executors; row++) {
        for (int32_t slice = 1; slice < SLICES; slice++) {
            load[row][slice] += load[row][slice - 1];
        }
        json_int32s(page->json, NULL, load[row], SLICES);
    }
    json_close_array(page->json);
}

// Where there is no ground truth, the news of a loss is the nearest thing to a fault.
static bool is_marked(const Page *page, const Event *event, bool faults_are_named) {
    switch (event->type) {
    case EVENT_FAULT_FIRED:
    case EVENT_EXECUTOR_DIED:
    case EVENT_EXECUTOR_STOPPED:
    case EVENT_JOB_CANCELLED:
    case EVENT_JOB_ABORTED:
        return true;
    case EVENT_EXECUTOR_LOST:
    case EVENT_FETCH_FAILED:
        return !page->header->ground_truth;
    case EVENT_OUTPUT_DESTROYED:
    case EVENT_BLOCK_EVICTED:
    case EVENT_FETCH_DROPPED:
        return !faults_are_named;
    default:
        return false;
    }
}

static void write_marks(const Page *page) {
    int32_t count = 0;
    bool faults_are_named = false;
    json_open_array(page->json, "marks");
    for (int32_t i = 0; i < page->events->count; i++) {
        const Event *event = &page->events->items[i];
        faults_are_named |= event->type == EVENT_FAULT_FIRED;
        if (is_marked(page, event, faults_are_named) && count++ < MOST_MARKS) {
            json_open_object(page->json, NULL);
            json_int(page->json, "event", i);
            json_double(page->json, "seconds", seconds_at(page, i));
            if (event->type == EVENT_EXECUTOR_DIED || event->type == EVENT_EXECUTOR_STOPPED ||
                event->type == EVENT_EXECUTOR_LOST) {
                json_int(page->json, "executor", event->executor);
            }
            event_describe(page->text, &page->header->setup, event);
            write_text(page, "text");
            json_close_object(page->json);
        }
    }
    json_close_array(page->json);
    json_int(page->json, "markCount", count);
}

static void find_time_span(Page *page) {
    page->first_us = page->events->count > 0 ? MAX(page->events->items[0].time_us, 0) : 0;
    page->last_us = page->first_us;
    for (int32_t i = 0; i < page->events->count; i++) {
        page->last_us = MAX(page->last_us, page->events->items[i].time_us);
    }
}

void page_data_to_json(Json *json, const TraceHeader *header, const EventList *events,
                       const Judgement *judgement) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    const int32_t executors = header->setup.cluster.executors;
    Page page = {json,
                 arena,
                 header,
                 events,
                 judgement,
                 text,
                 .executors_in_row = MAX(1, (executors + MOST_ROWS - 1) / MOST_ROWS)};
    find_time_span(&page);
    json_open_object(json, NULL);
    json_string(json, "name", header->name);
    json_string(json, "engine", header->engine);
    json_string(json, "defect", header->defect);
    json_string(json, "recovery", RECOVERY_NAMES[header->setup.policy.recovery]);
    json_int(json, "executors", executors);
    json_int(json, "executorsInRow", page.executors_in_row);
    json_int(json, "events", events->count);
    json_double(json, "seconds", (double)(page.last_us - page.first_us) / G_USEC_PER_SEC);
    rule_statuses_to_json(json, judgement);
    violations_describe(text, "", header, events, judgement);
    write_text(&page, "violations");
    write_stages(&page);
    write_attempts(&page);
    write_marks(&page);
    if (judgement->attempts.count > MOST_LISTED) {
        json_open_object(json, "load");
        write_load(&page, "events", false);
        write_load(&page, "seconds", true);
        json_close_object(json);
    }
    json_close_object(json);
}
