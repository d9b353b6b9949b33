// A run's record: a header, then events. An event's number in reports (#41) is its index.
#pragma once

#include "engine/base/error.h"
#include "engine/base/json.h"
#include "engine/model/setup.h"
#include "engine/trace/event.h"

#include <inttypes.h>
#include <msgpack.h>
#include <stdio.h>

enum {
    TRACE_FORMAT = 1,
    TRACE_MAX_EVENTS = 100 * 1000 * 1000,
    TRACE_MAX_RECORD_BYTES = 64 * 1024 * 1024, // the header, or one event
};

// Who wrote a trace down, which decides what it can show.
typedef enum {
    SOURCE_SEAT,   // restage, around the scheduler's seat: each told event is followed by its whole answer
    SOURCE_ENGINE, // another engine, as things happened
    SOURCE_LOG,    // a reader of an event log, which infers registrations and marks the task sets

    SOURCE_COUNT
} TraceSource;

extern const char *const SOURCE_NAMES[SOURCE_COUNT];

typedef struct {
    const char *path; // as the scenario reaches it, relative to the scenario's folder
    int64_t size;
    uint64_t digest;
} TraceInput;

typedef struct {
    Setup setup;
    const char *engine; // "local", "sim", "spark", or another engine's own name
    bool ground_truth;  // whether every real loss is in the trace
    TraceSource source;
    // All the rest is optional.
    const char *name;
    const char *version;  // of whatever wrote it
    const char *scenario; // YAML with includes, matrix and overrides resolved
    const char *const *overrides;
    int32_t override_count;
    const TraceInput *inputs;
    int32_t input_count;
    const char *defect;
    const char *scheduler; // for the reader's information; never run
    // Only of a run that failed for more than the rules can see: "fail", "xfail" or "error", and each reason.
    const char *verdict;
    const char *const *failures;
    int32_t failure_count;
} TraceHeader;

typedef struct {
    Arena *arena; // holds everything below, and whatever the events point to
    TraceHeader header;
    EventList events;
    bool cut_short;     // the file ended inside an event
    Event *read_events; // the reader's own storage for `events`
} Trace;

Trace *trace_new(const TraceHeader *header); // borrows what the header points to
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

// Reads either form. In what it returns, every stage, partition, dataset and executor exists.
Trace *trace_read(const char *path, GError **error);
Trace *trace_read_stream(FILE *file, const char *name, GError **error);

// The binary form is the packed header followed by each packed event, so a file can be appended to.
void trace_pack_header(msgpack_packer *packer, const TraceHeader *header);
void event_pack(msgpack_packer *packer, const Event *event);
bool event_unpack(const msgpack_object *packed, const Setup *setup, Arena *arena, Event *event,
                  GError **error);
bool trace_write(const Trace *trace, const char *path, GError **error);

// The JSON Lines form, a line at a time (the caller ends it). It is also the protocol of external
// schedulers. It goes by name, so no two stages, and no two datasets, may share one.
void trace_header_to_json(Json *json, const TraceHeader *header);
void policy_to_json(Json *json, const Policy *policy); // the member "policy" of an open object
void event_to_json(Json *json, const Setup *setup, const Event *event);
bool event_from_json(const char *line, size_t length, const Setup *setup, Arena *arena, Event *event,
                     GError **error);

// A header for a scheduler, which is told what the datasets declare and not the truth.
TraceHeader trace_header_as_declared(const Setup *setup, Arena *arena);

// Whether all that an event names exists in the setup. The two readers above have checked this.
bool event_validate(const Setup *setup, const Event *event, GError **error);

// Appends a sentence for people, such as "launch pairs[3] attempt 1 on executor 0".
void event_describe(GString *out, const Setup *setup, const Event *event);
// Appends "pairs[3] attempt 1", or "pairs[3]" for attempt NONE.
void task_describe(GString *out, const Graph *graph, TaskId task);
