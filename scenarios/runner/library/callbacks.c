#include "callbacks.h"

#include "engine/base/names.h"
#include "engine/model/stage_inputs.h"
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"
#include "restage.h"

// Lists cross the boundary as they are.
G_STATIC_ASSERT(sizeof(RestageTask) == sizeof(TaskId) && sizeof(RestageBlock) == sizeof(BlockId));

struct RestageCommands {
    Scheduler seat;
    const RestageScheduler *callbacks;
    const Setup *setup;
    Arena *arena;
    EventList *commands;
    bool begun;
    GError *error;
};

typedef struct {
    RestageSetup setup;
    RestageCommands *seat;
} PublishedSetup;

static int read_name(const char *name, const char *const *names, size_t count, GError **error) {
    const int32_t index = find_name(name, names, count);
    if (index == NONE) {
        fail_input(error, "'%s' is unknown; did you mean '%s'?", name, nearest_name(name, names, count));
    }
    return index;
}

static bool read_command(const RestageCommands *seat, const RestageEvent *given, Event *command,
                         GError **error) {
    const int type = read_name(given->type ? given->type : "", EVENT_TYPE_NAMES, EVENT_TYPE_COUNT, error);
    const int reason = type != NONE && given->reason
                           ? read_name(given->reason, REASON_NAMES, REASON_COUNT, error)
                           : REASON_NONE;
    if (type == NONE || reason == NONE) {
        return false;
    }
    *command = (Event){.type = (EventType)type,
                       .reason = (Reason)reason,
                       .task = {given->task.stage, given->task.partition, given->task.attempt},
                       .executor = given->executor,
                       .incarnation = given->incarnation,
                       .count = type == EVENT_LAUNCH && given->blocks ? MAX(given->count, 0) : 0,
                       .blocks = (const BlockId *)given->blocks,
                       .speculative = given->speculative,
                       .granted = given->granted,
                       .number = given->number,
                       .delay = given->delay,
                       .text = given->text};
    return (event_is_command(command->type) || fail_input(error, "%s is not a command", given->type)) &&
           event_validate(seat->setup, command, error);
}

void restage_send(RestageCommands *commands, const RestageEvent *command) {
    Event read;
    if (!commands->error && read_command(commands, command, &read, &commands->error)) {
        *ARENA_PUSH(commands->arena, *commands->commands) = event_clone(commands->arena, &read);
    }
}

static RestageEvent publish_event(const Event *event) {
    const bool has_list = event_has(event, FIELD_PARTITIONS) || event_has(event, FIELD_BLOCKS) ||
                          event_has(event, FIELD_COPIES);
    return (RestageEvent){
        .type = EVENT_TYPE_NAMES[event->type],
        .task = {event->task.stage, event->task.partition, event->task.attempt},
        .executor = event->executor,
        .incarnation = event->incarnation,
        .copy = {event->copy.stage, event->copy.partition, event->copy.attempt},
        .reason = event_has(event, FIELD_REASON) ? REASON_NAMES[event->reason] : NULL,
        .text = event_has(event, FIELD_TEXT) ? event->text : NULL,
        .number = event->number,
        .replaced = event->replaced,
        .files_lost = event->files_lost,
        .count = has_list ? event->count : 0,
        .partitions = event_has(event, FIELD_PARTITIONS) ? event->partitions : NULL,
        .blocks = event_has(event, FIELD_BLOCKS) ? (const RestageBlock *)event->blocks : NULL,
        .copies = event_has(event, FIELD_COPIES) ? (const RestageTask *)event->copies : NULL};
}

static bool step(Scheduler *self, const Event *event, EventList *commands, GError **error) {
    if (!introduction_admits(&self->introduction, event->type, error)) {
        return false;
    }
    RestageCommands *seat = (RestageCommands *)self;
    RestageEvent *published = ARENA_NEW(seat->arena, RestageEvent, 1);
    *published = publish_event(event);
    seat->commands = commands;
    seat->callbacks->step(seat->callbacks->context, published, seat);
    if (!seat->error) {
        return true;
    }
    g_propagate_prefixed_error(error, g_steal_pointer(&seat->error),
                               "the scheduler's answer to %s: ", published->type);
    return false;
}

static RestageSetup publish_setup(const Setup *setup, Arena *arena) {
    const Graph *graph = &setup->graph;
    RestageStage *stages = ARENA_NEW(arena, RestageStage, graph->stage_count);
    for (int32_t s = 0; s < graph->stage_count; s++) {
        const GraphStage *stage = &graph->stages[s];
        const StageInputs inputs = stage_inputs(graph, s, arena);
        stages[s] = (RestageStage){stage->name,    stage->partitions,     stage->kind == STAGE_MAP,
                                   stage->commits, inputs.shuffles.items, inputs.shuffles.count};
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Json) json = json_new(text);
    const TraceHeader header = trace_header_as_declared(setup, arena);
    trace_header_to_json(json, &header);

    return (RestageSetup){stages,
                          graph->stage_count,
                          setup->cluster.executors,
                          setup->cluster.cores,
                          setup->policy.max_task_failures,
                          setup->policy.max_stage_attempts,
                          arena_strdup(arena, text->str)};
}

void restage_declare(const RestageSetup *setup, const char *const *design, const char *const *handles) {
    RestageCommands *seat = ((const PublishedSetup *)setup)->seat;
    if (seat->begun && !seat->error) {
        fail_input(&seat->error, "restage_declare may be called only from begin");
    } else if (!seat->error) {
        introduction_read(&seat->seat.introduction, design, handles, seat->arena, &seat->error);
    }
}

Scheduler *callbacks_scheduler_new(const Setup *setup, Arena *arena, void *callbacks, GError **error) {
    RestageCommands *seat = ARENA_NEW(arena, RestageCommands, 1);
    *seat = (RestageCommands){
        .seat = {step, SILENT_INTRODUCTION}, .callbacks = callbacks, .setup = setup, .arena = arena};
    if (seat->callbacks->begin) {
        PublishedSetup *published = ARENA_NEW(arena, PublishedSetup, 1);
        *published = (PublishedSetup){publish_setup(setup, arena), seat};
        seat->callbacks->begin(seat->callbacks->context, &published->setup);
    }
    seat->begun = true;
    if (seat->error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&seat->error), "the scheduler's declaration: ");
        return NULL;
    }
    return &seat->seat;
}
