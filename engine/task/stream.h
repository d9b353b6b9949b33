// A pipeline is a tree of streams, each pulling batches from those below it. Making one reads nothing, so a
// task's inputs are read one after the other, in the order of its lineage.
#pragma once

#include "engine/task/context.h"

typedef struct Stream Stream;

typedef struct {
    size_t size;                                // of the struct that begins with the Stream
    bool (*next)(Stream *stream, Batch *batch); // may give an empty batch
    void (*release)(Stream *stream);            // optional; `input` is closed for it
} StreamClass;

struct Stream {
    const StreamClass *class;
    Task *task;
    Stream *input; // owned, or NULL
    const Type *key_type;
    const Type *value_type;
    Arena *arena; // reset before each batch
    bool ended;
};

// The rest of the struct is zeroed.
void *stream_new(const StreamClass *class, Task *task, const Type *key_type, const Type *value_type);
// With the types of its input.
void *stream_over(const StreamClass *class, Stream *input);

void stream_close(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_close)

// False at the end, and when the task has stopped. The batch has rows, and lasts until the next call.
bool stream_next(Stream *stream, Batch *batch);

// The same records in batches of bounded size, which never cross a multiple of the task's force_spill.
Stream *stream_in_pieces(Stream *input);

// Whether force_spill wants a spill, now that an operator has taken in this many records.
static inline bool spill_is_forced(Task *task, int64_t records) {
    task->usage.most_records_held = MAX(task->usage.most_records_held, records);
    const int64_t every = task->launch->arming.spill_every;
    return every > 0 && records % every == 0;
}

// The same records, counted in the task's `records_computed`.
Stream *stream_counted(Stream *input);

// Parks the task when each armed number of records has passed.
Stream *stream_with_record_points(Stream *input);
