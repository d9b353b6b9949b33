// Appends to the trace, which is where moments and differences from a recording are noticed.
#include "engine/trace/trace.h"
#include "faults/inject/moment.h"
#include "faults/sequence/run.h"

bool event_repeats(const Event *event, const Event *recorded, bool simulated) {
    Event expected = *recorded;
    if (simulated && event->type == recorded->type) {
        expected.metrics = event->metrics;
        expected.text = event->text;
    }
    return event_equal(event, &expected);
}

void record(Run *run, const Event *event) {
    const EventList *recorded = run->sequence->recorded;
    const int32_t index = run->events.count;
    if (recorded && run->first_difference == NONE && index < recorded->count &&
        !event_repeats(event, &recorded->items[index], run->sequence->recorded_in_simulation)) {
        run->first_difference = index;
    }
    *ARENA_PUSH(run->arena, run->events) = *event;
    run->until_came |= injector_observe(run->injector, event);
}

void record_firing(Run *run, int32_t rule, const char *text) {
    run->fired[rule] = true;
    const char *name = FAULT_NAMES[run->sequence->rules[rule].kind];
    record(run, &(Event){.type = EVENT_FAULT_FIRED,
                         .number = rule,
                         .text = arena_printf(run->arena, "%s: %s", name, text)});
}

const char *describe_task(Run *run, TaskId task) {
    return arena_printf(run->arena, "%s[%d] attempt %d", run->setup->graph.stages[task.stage].name,
                        task.partition, task.attempt);
}

const char *describe_message(Run *run, const Event *message) {
    const char *name = MESSAGE_NAMES[message_of(message)];
    const TaskId task = message_task(message);
    if (task.partition != NONE) {
        return arena_printf(run->arena, "%s of %s", name, describe_task(run, task));
    }
    if (task.stage != NONE) {
        return arena_printf(run->arena, "%s of %s", name, run->setup->graph.stages[task.stage].name);
    }
    if (message_executor(message) != NONE) {
        return arena_printf(run->arena, "%s of executor %d", name, message->executor);
    }
    return name;
}
