#include "engine/base/files.h"
#include "faults/sim/sim.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/report/transcript.h"
#include "scenarios/runner/report/violations.h"
#include "tests/fuzz/targets.h"

#include <string.h>

bool fuzz_run(FuzzTarget *target, FuzzInput input, GError **error) {
    const bool accepted = target(input, error);
    g_assert(accepted ? !*error : *error && *(*error)->message);
    return accepted;
}

uint8_t input_take_byte(FuzzInput *input) {
    if (input->size == 0) {
        return 0;
    }
    input->size--;
    return (uint8_t)*input->bytes++;
}

FuzzInput input_take_until(FuzzInput *input, const char *mark) {
    const char *found = memmem(input->bytes, input->size, mark, strlen(mark));
    const FuzzInput piece = {input->bytes, found ? (size_t)(found - input->bytes) : input->size,
                             input->folder};
    const size_t taken = found ? piece.size + strlen(mark) : piece.size;
    input->bytes += taken;
    input->size -= taken;
    return piece;
}

char *input_save(FuzzInput input, const char *name) {
    char *path = g_build_filename(input.folder, name, NULL);
    remove(path);
    g_assert(write_new_file(path, input.bytes, input.size, NULL));
    return path;
}

bool setup_is_small(const Setup *setup) {
    enum {
        MOST_PARTITIONS = 2000,
        MOST_CORES = 2000,
    };
    int64_t partitions = 0;
    for (int32_t i = 0; i < setup->graph.stage_count; i++) {
        partitions += setup->graph.stages[i].partitions;
    }
    for (int32_t i = 0; i < setup->graph.dataset_count; i++) {
        partitions += setup->graph.datasets[i].partitions;
    }
    return partitions <= MOST_PARTITIONS &&
           (int64_t)setup->cluster.executors * setup->cluster.cores <= MOST_CORES;
}

void present_trace(const Trace *trace) {
    g_autoptr(Arena) arena = arena_new();
    const Judgement *judgement = oracle_judge(&trace->header, &trace->events, arena);
    FILE *nowhere = fopen("/dev/null", "we");
    transcript_print(nowhere, "trace", trace, judgement);
    transcript_print_json(nowhere, trace);
    fclose(nowhere);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Json) json = json_new(text);
    verdict_of_trace_to_json(json, "trace", trace, judgement);
    for (int32_t i = 0; i < judgement->attempts.count; i++) {
        oracle_explain(text, &trace->header, &trace->events, &judgement->attempts.items[i]);
    }
    g_assert(page_write_trace("/dev/null", trace, judgement, NULL));
}

// Retries may rightly go on for a thousand rounds of a thousand.
static bool is_short(void *context G_GNUC_UNUSED, EventList *events, int32_t first G_GNUC_UNUSED) {
    enum {
        MOST_EVENTS = 5000
    };
    return events->count < MOST_EVENTS;
}

bool simulate(const Scenario *scenario, Scheduler *scheduler, Trace *trace, GError **error) {
    const Sequence sequence = {
        .setup = &scenario->setup,
        .faults = scenario->faults,
        .fault_count = scenario->fault_count,
        .order = scenario->order == ORDER_FIXED ? ORDER_FIXED : ORDER_SEEDED,
        .seed = scenario->seed,
        .world = sim_world_new(sim_model_full(&scenario->setup, trace->arena), trace->arena),
        .scheduler = scheduler,
        .on_step = is_short,
    };
    SequenceOutcome outcome;
    const bool ran = sequence_run(&sequence, trace->arena, &outcome, error);
    trace->header = (TraceHeader){.setup = scenario->setup, .engine = "sim", .ground_truth = true};
    trace->events = outcome.events;
    for (int32_t i = 0; i < trace->events.count; i++) {
        g_assert(event_validate(&scenario->setup, &trace->events.items[i], NULL));
    }
    return ran;
}
