#include "tests/unit/oracle/script.h"

#include <criterion/criterion.h>

enum {
    MOST_ITEMS = 4
};

static int32_t index_of(const char *name, const char *const *names, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    g_error("the script says '%s'", name);
}

static int32_t number_after(const char *word, char mark) {
    const char *at = strchr(word, mark);
    return at ? (int32_t)strtol(at + 1, NULL, 10) : 0;
}

static TaskId parse_task(const Graph *graph, const char *word) {
    int32_t stage = 0;
    while (graph->stages[stage].name[0] != word[0]) {
        stage++;
    }
    return (TaskId){stage, number_after(word, word[0]), number_after(word, '.')};
}

static BlockId parse_block(const Graph *graph, const char *word) {
    int32_t dataset = 0;
    while (graph->datasets[dataset].name[0] != word[0]) {
        dataset++;
    }
    return (BlockId){dataset, number_after(word, word[0]), number_after(word, '@')};
}

static void parse_word(const Graph *graph, const char *word, void *list, Event *event) {
    bool *const flags[] = {&event->speculative, &event->replaced, &event->files_lost, &event->granted};
    switch (word[0]) {
    case '<':
        event->copy = parse_task(graph, word + 1);
        break;
    case '@':
        event->executor = number_after(word, '@');
        event->incarnation = number_after(word, '.');
        break;
    case '=':
        event->number = number_after(word, '=');
        break;
    case '#':
        event->digest = strtoull(word + 1, NULL, 16);
        break;
    case '[':
        ((BlockId *)list)[event->count++] = parse_block(graph, word + 1);
        break;
    case '{':
        ((TaskId *)list)[event->count++] = parse_task(graph, word + 1);
        break;
    case '(':
        ((int32_t *)list)[event->count++] = number_after(word, '(');
        break;
    case ':':
        event->reason = (Reason)index_of(word + 1, REASON_NAMES, REASON_COUNT);
        break;
    case '+':
        *flags[index_of(word + 1, (const char *[]){"speculative", "replaced", "files_lost", "granted"}, 4)] =
            true;
        break;
    default:
        event->task = parse_task(graph, word);
    }
}

static void add(Trace *trace, Event event, EventType type) {
    event.type = type;
    g_autoptr(GError) error = NULL;
    cr_assert(event_validate(&trace->header.setup, &event, &error), "%s", error->message);
    *ARENA_PUSH(trace->arena, trace->events) = event;
}

static void add_step(Trace *trace, const char *step) {
    g_auto(GStrv) words = g_strsplit(step, " ", -1);
    void *list = ARENA_NEW(trace->arena, TaskId, MOST_ITEMS);
    Event event = {.partitions = list};
    for (char **word = words + 1; *word; word++) {
        parse_word(&trace->header.setup.graph, *word, list, &event);
    }
    const bool launches = strcmp(words[0], "do") == 0;
    if (launches) {
        add(trace, (Event){.task = event.task, .executor = event.executor, .incarnation = event.incarnation},
            EVENT_LAUNCH);
    }
    if (launches || strcmp(words[0], "ok") == 0) {
        add(trace, event, EVENT_TASK_SUCCEEDED);
        add(trace, event, EVENT_REGISTER);
    } else {
        add(trace, event, (EventType)index_of(words[0], EVENT_TYPE_NAMES, EVENT_TYPE_COUNT));
    }
}

Trace *script_trace(const char *members, const char *script) {
    g_autofree char *header =
        g_strdup_printf("{'restage_trace':1,%s%s%s}",
                        strstr(members, "cluster") ? "" : "'cluster':{'executors':3,'hosts':2},",
                        strstr(members, "ground_truth") ? "" : "'ground_truth':true,", members);
    FILE *file = fmemopen(g_strdelimit(header, "'", '"'), strlen(header), "r");
    g_autoptr(GError) error = NULL;
    Trace *trace = trace_read_stream(file, "header", &error);
    fclose(file);
    cr_assert(trace, "%s", error->message);
    g_auto(GStrv) steps = g_strsplit(script, ";", -1);
    for (char **step = steps; *step; step++) {
        if (*g_strstrip(*step)) {
            add_step(trace, *step);
        }
    }
    return trace;
}
