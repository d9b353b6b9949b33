// Appends to the trace, at the time of the log's record in hand.
#include "faults/spark/audit/tracker.h"

Event *emit(Tracker *tracker, EventType type) {
    Trace *trace = tracker->audit->trace;
    const SparkLog *log = tracker->log;
    const int64_t since_start = log->records.items[tracker->record].time_ms - log->started_ms;
    Event *event = ARENA_PUSH(trace->arena, trace->events);
    *event = (Event){.type = type,
                     .task = {NONE, NONE, NONE},
                     .copy = {NONE, NONE, NONE},
                     .executor = NONE,
                     .time_us = CLAMP(since_start, 0, INT64_MAX / 1000) * 1000};
    return event;
}

Event *emit_about_task(Tracker *tracker, EventType type, int32_t task) {
    Event *event = emit(tracker, type);
    event->task = tracker->audit->tasks[task].id;
    event->executor = tracker->audit->executor_numbers[tracker->log->tasks.items[task].executor];
    event->incarnation = tracker->audit->tasks[task].incarnation;
    return event;
}

Event *emit_about_executor(Tracker *tracker, EventType type, int32_t executor) {
    Event *event = emit(tracker, type);
    event->executor = tracker->audit->executor_numbers[executor];
    event->incarnation = tracker->executors[executor].incarnation;
    return event;
}
