#include "tests/support/exploring.h"

#include "faults/sequence/sequencer.h"
#include "scenarios/runner/findings/draft.h"

#include <criterion/criterion.h>
#include <xxhash.h>

static bool run_and_watch(const Subject *subject, int32_t thread, Schedule schedule, Arena *arena,
                          Execution *execution, GError **error) {
    Watched *watched = (Watched *)subject;
    if (!watched->inner->run(watched->inner, thread, schedule, arena, execution, error)) {
        return false;
    }
    if (watched->watch) {
        watched->watch(watched, schedule, execution);
    }
    return true;
}

Watched *watched_new(const char *yaml, SubjectKind kind, const char *defect, int32_t threads) {
    GError *error = NULL;
    Watched *watched = g_new0(Watched, 1);
    watched->arena = arena_new();
    watched->scenario = scenario_parse(yaml, "job.yaml", SOURCE_DIR, false, &error);
    cr_assert(watched->scenario, "%s in:\n%s", error->message, yaml);
    watched->harness = harness_new(&(TrialOptions){.scheduler.defect = defect, .program = RESTAGE_BINARY},
                                   threads, 0, &error);
    cr_assert(watched->harness, "%s", error->message);
    watched->inner = harness_subject(watched->harness, watched->scenario, kind, watched->arena, &error);
    cr_assert(watched->inner, "%s in:\n%s", error->message, yaml);
    watched->subject = *watched->inner;
    watched->subject.run = run_and_watch;
    return watched;
}

void watched_free(Watched *watched) {
    harness_free(watched->harness);
    scenario_free(watched->scenario);
    arena_free(watched->arena);
    g_free(watched);
}

const Violation *execution_violation(const Execution *execution) {
    return execution->judgement->violations.count > 0 ? &execution->judgement->violations.items[0] : NULL;
}

Exploration search_randomly(Watched *watched, RandomSearch search) {
    Exploration found;
    GError *error = NULL;
    cr_assert(explore_randomly(&watched->subject, &search, watched->arena, &found, &error), "%s",
              error->message);
    return found;
}

Exploration search_exhaustively(Watched *watched, ExhaustiveSearch search) {
    Exploration found;
    GError *error = NULL;
    cr_assert(explore_exhaustively(&watched->subject, &search, watched->arena, &found, &error), "%s",
              error->message);
    return found;
}

// False at the end of the events.
static bool next_in_dialogue(const EventList *events, int32_t *index, Event *event) {
    while (*index < events->count) {
        *event = events->items[(*index)++];
        if (event_is_told(event->type) || event_is_command(event->type)) {
            event->text = NULL;
            event->metrics = NULL;
            event->time_us = 0;
            return true;
        }
    }
    return false;
}

// What a scheduler hears once every job has ended is left out, as the search leaves it out.
static uint64_t dialogue_digest(const EventList *whole) {
    EventList events = *whole;
    while (events.count > 0 && events.items[events.count - 1].type != EVENT_JOB_DONE) {
        events.count--;
    }
    msgpack_sbuffer buffer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer packer;
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    Event event;
    for (int32_t index = 0; next_in_dialogue(&events, &index, &event);) {
        event_pack(&packer, &event);
    }
    const uint64_t digest = XXH3_64bits(buffer.data, buffer.size);
    msgpack_sbuffer_destroy(&buffer);
    return digest;
}

char *dialogue_difference(const Setup *setup, const EventList *a, const EventList *b) {
    Event ours;
    Event theirs;
    for (int32_t i = 0, j = 0;;) {
        const bool more = next_in_dialogue(a, &i, &ours);
        if (more != next_in_dialogue(b, &j, &theirs)) {
            return g_strdup_printf("one of the two ends at #%d", more ? j : i);
        }
        if (!more) {
            return NULL;
        }
        if (!event_repeats(&ours, &theirs)) {
            GString *text = g_string_new(NULL);
            g_string_append_printf(text, "#%d ", i - 1);
            event_describe(text, setup, &ours);
            g_string_append_printf(text, ", against #%d ", j - 1);
            event_describe(text, setup, &theirs);
            return g_string_free(text, false);
        }
    }
}

static void collect_dialogue(Watched *watched, Schedule schedule G_GNUC_UNUSED, const Execution *execution) {
    g_hash_table_add(watched->context, GSIZE_TO_POINTER(dialogue_digest(&execution->events)));
}

static void expect_known_dialogue(Watched *watched, Schedule schedule, const Execution *execution) {
    if (!g_hash_table_contains(watched->context, GSIZE_TO_POINTER(dialogue_digest(&execution->events)))) {
        g_autoptr(Scenario) missed = scenario_with_schedule(watched->scenario, schedule, NULL);
        cr_assert_fail("the pruned search has no run like:\n%s", missed->text);
    }
}

void assert_pruning_loses_nothing(const char *yaml, int32_t depth) {
    g_autoptr(Watched) watched = watched_new(yaml, SUBJECT_FULL_BLOCKS, NULL, 1);
    g_autoptr(GHashTable) dialogues = g_hash_table_new(NULL, NULL);
    watched->context = dialogues;
    watched->watch = collect_dialogue;
    const Exploration pruned = search_exhaustively(watched, (ExhaustiveSearch){.depth = depth});
    watched->watch = expect_known_dialogue;
    const Exploration whole =
        search_exhaustively(watched, (ExhaustiveSearch){.depth = depth, .unpruned = true});
    cr_assert_gt(g_hash_table_size(dialogues), 10);
    cr_assert_lt(pruned.coverage.runs, whole.coverage.runs);
}
