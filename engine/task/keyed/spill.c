#include "engine/task/keyed/spill.h"

#include "engine/data/sort/order.h"
#include "engine/task/keyed/held_records.h"
#include "engine/task/run_file.h"

enum {
    MOST_RUNS_MERGED = 128,
    SMALLEST_MERGE_MEMORY = 4 * 1024 * 1024,
};

typedef struct {
    Stream *stream;
    Batch batch;
    int64_t taken;
} MergeInput;

// Merges a stretch of keys at a time: every run gives up its rows as far as the first key at which one of
// them would have to read on, and those rows are sorted together in the cache.
typedef struct {
    Stream stream;
    bool descending;
    int32_t count;
    MergeInput heads[MOST_RUNS_MERGED];
} Merge;

static int compare_to_last(const Merge *merge, const MergeInput *head, int64_t row, const MergeInput *other) {
    const int order = column_compare(&head->batch.key, row, &other->batch.key, other->batch.key.count - 1);
    return merge->descending ? -order : order;
}

// Returns the earliest run among those whose batch ends on the first key, or NULL if all have ended.
static const MergeInput *refill(Merge *merge) {
    const MergeInput *bound = NULL;
    for (MergeInput *head = merge->heads; head < merge->heads + merge->count; head++) {
        if (head->taken == head->batch.key.count) {
            head->taken = 0;
            if (!stream_next(head->stream, &head->batch)) {
                head->batch.key.count = 0;
                continue;
            }
        }
        if (!bound || compare_to_last(merge, head, head->batch.key.count - 1, bound) < 0) {
            bound = head;
        }
    }
    return bound;
}

// A later run keeps its rows of the bound's own key, since the bound's run may have more of them.
static int64_t rows_up_to(const Merge *merge, const MergeInput *head, const MergeInput *bound) {
    const int most = head <= bound ? 0 : -1;
    int64_t low = head->taken;
    int64_t high = head->batch.key.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (compare_to_last(merge, head, middle, bound) <= most) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low - head->taken;
}

static bool next_merged(Stream *stream, Batch *batch) {
    Merge *merge = (Merge *)stream;
    const MergeInput *bound = refill(merge);
    if (!bound) {
        return false;
    }
    Column *keys = ARENA_TAKE(stream->arena, Column, merge->count);
    Column *values = ARENA_TAKE(stream->arena, Column, merge->count);
    int32_t parts = 0;
    for (MergeInput *head = merge->heads; head < merge->heads + merge->count; head++) {
        const int64_t rows = rows_up_to(merge, head, bound);
        if (rows > 0) {
            keys[parts] = column_slice(stream->arena, &head->batch.key, head->taken, rows);
            values[parts++] = column_slice(stream->arena, &head->batch.value, head->taken, rows);
            head->taken += rows;
        }
    }
    *batch = (Batch){column_concat(stream->arena, keys, parts), column_concat(stream->arena, values, parts)};
    if (parts > 1) {
        g_autofree int32_t *order = sorted_order(&batch->key, merge->descending);
        *batch = batch_gather(stream->arena, batch, order, batch->key.count);
    }
    return true;
}

static void release_merge(Stream *stream) {
    Merge *merge = (Merge *)stream;
    for (int32_t i = 0; i < merge->count; i++) {
        stream_close(merge->heads[i].stream);
    }
}

struct Spills {
    bool descending;
    ScratchFile file;
    GArray *runs; // of Extent
    int64_t largest_batch;
};

Spills *spills_new(bool descending) {
    Spills *spills = g_new0(Spills, 1);
    spills->descending = descending;
    spills->runs = g_array_new(FALSE, FALSE, sizeof(Extent));
    return spills;
}

void spills_free(Spills *spills) {
    scratch_file_discard(&spills->file);
    g_array_unref(spills->runs);
    g_free(spills);
}

static bool add_run(Spills *spills, Stream *sorted) {
    Extent run;
    if (!write_run(&spills->file, sorted, &run, &spills->largest_batch)) {
        return false;
    }
    g_array_append_val(spills->runs, run);
    sorted->task->metrics.spilled_bytes += run.length;
    return true;
}

bool spills_add(Spills *spills, Task *task, Batch records) {
    if (records.key.count == 0) {
        return true;
    }
    g_autoptr(Stream) sorted = sorted_records_stream(task, records, spills->descending);
    task->metrics.spills++;
    return add_run(spills, sorted);
}

bool spills_are_empty(const Spills *spills) {
    return spills->runs->len == 0;
}

static Stream *merge_runs(const Spills *spills, const Stream *like, guint first, guint most) {
    static const StreamClass CLASS = {sizeof(Merge), next_merged, release_merge};
    Merge *merge = stream_new(&CLASS, like->task, like->key_type, like->value_type);
    merge->descending = spills->descending;
    merge->count = (int32_t)MIN(most, spills->runs->len - first);
    for (int32_t i = 0; i < merge->count; i++) {
        merge->heads[i].stream =
            run_stream(like, &spills->file, g_array_index(spills->runs, Extent, first + (guint)i));
    }
    return &merge->stream;
}

// Merges neighbouring runs into a new file.
static void merge_pass(Spills *spills, const Stream *like, guint width) {
    Spills *longer = spills_new(spills->descending);
    for (guint first = 0; first < spills->runs->len && !like->task->stopped; first += width) {
        g_autoptr(Stream) merged = merge_runs(spills, like, first, width);
        add_run(longer, merged);
    }
    const Spills shorter = *spills;
    *spills = *longer;
    *longer = shorter;
    spills_free(longer);
}

Stream *spills_merge(Spills *spills, const Stream *like) {
    // A run's batch is held as read, decoded, put together with the others, and sorted.
    const int64_t per_run = 5 * MAX(spills->largest_batch, 1);
    const int64_t fitting = MAX(like->task->share, SMALLEST_MERGE_MEMORY) / per_run;
    const guint width = (guint)CLAMP(fitting, 2, MOST_RUNS_MERGED);
    while (spills->runs->len > width) {
        merge_pass(spills, like, width);
    }
    return merge_runs(spills, like, 0, width);
}
