#include "faults/schedulers/program/answer.h"
#include "tests/fuzz/targets.h"

#include <string.h>

typedef struct {
    Scheduler scheduler;
    FuzzInput lines;
    AnswerReader reader;
} Stranger;

// Every answer claims step 0, so that a line can be dropped or repeated. Past the last, it has nothing to
// say.
static bool answer(Scheduler *self, const Event *event G_GNUC_UNUSED, EventList *commands, GError **error) {
    Stranger *stranger = (Stranger *)self;
    const FuzzInput line = input_take_until(&stranger->lines, "\n");
    return line.size == 0 ||
           answer_read_commands(&stranger->reader, line.bytes, line.size, 0, commands, error);
}

bool fuzz_replies(FuzzInput input, GError **error) {
    const FuzzInput head = input_take_until(&input, REPLIES_FOLLOW);
    g_autofree char *text = g_strndup(head.bytes, head.size);
    g_autoptr(Scenario) scenario = scenario_parse(text, "scenario.yaml", input.folder, true, error);
    if (!scenario || !setup_is_small(&scenario->setup)) {
        return scenario != NULL;
    }
    g_autoptr(Trace) trace = trace_new(&(TraceHeader){0});
    g_autoptr(Arena) scratch = arena_new();
    Stranger stranger = {{.step = answer}, input, {&scenario->setup, trace->arena, scratch}};
    const bool ran = simulate(scenario, &stranger.scheduler, trace, error);
    if (ran) {
        present_trace(trace);
    }
    return ran;
}
