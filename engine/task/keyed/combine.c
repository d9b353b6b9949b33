#include "engine/data/buffer.h"
#include "engine/task/keyed/accumulators.h"
#include "engine/task/keyed/held_records.h"
#include "engine/task/keyed/keyed.h"
#include "engine/task/keyed/spill.h"
#include "engine/task/narrow.h"

typedef struct {
    Stream stream;
    Evaluator evaluator;
    CombineFunctions functions;
    CombineMode mode;
    KeyTable *keys;
    Accumulators *accumulators;
    int64_t held;
    Spills *spills;
    Stream *output;   // the table's records, or the merged spills
    BatchBuffer last; // while merging: the key that the next batch may go on with
    bool gave_last;
} Combiner;

static void start_table(Combiner *self) {
    self->keys = key_table_new(self->stream.key_type);
    self->accumulators = accumulators_new(self->evaluator, self->stream.value_type, self->functions);
}

static void free_table(Combiner *self) {
    key_table_free(self->keys);
    accumulators_free(self->accumulators);
    task_hold(self->stream.task, &self->held, 0);
}

static void clear_table(Combiner *self) {
    key_table_clear(self->keys);
    accumulators_clear(self->accumulators);
}

static Batch table_records(const Combiner *self) {
    return (Batch){*key_table_keys(self->keys), *accumulators_column(self->accumulators)};
}

static bool add(Combiner *self, const Batch *batch, bool merging) {
    arena_reset(self->stream.arena);
    const KeyMatches matches = key_table_add(self->keys, self->stream.arena, &batch->key);
    return merging ? accumulators_merge(self->accumulators, &batch->value, &matches)
                   : accumulators_add_values(self->accumulators, &batch->value, &matches);
}

static void read_input(Combiner *self) {
    Task *task = self->stream.task;
    int64_t seen = 0;
    Batch batch;
    while (stream_next(self->stream.input, &batch) && add(self, &batch, self->mode == COMBINE_ACCUMULATORS)) {
        seen += batch.key.count;
        // The room that the table leaves itself to grow in is enough to sort it.
        task_hold(task, &self->held, key_table_size(self->keys) + accumulators_size(self->accumulators));
        if (self->held > task->share || spill_is_forced(task, seen)) {
            spills_add(self->spills, task, table_records(self));
            clear_table(self);
        }
    }
    g_clear_pointer(&self->stream.input, stream_close);
}

static Stream *open_output(Combiner *self) {
    Task *task = self->stream.task;
    if (spills_are_empty(self->spills)) {
        return self->mode == COMBINE_FOR_SHUFFLE ? records_stream(task, table_records(self))
                                                 : sorted_records_stream(task, table_records(self), false);
    }
    spills_add(self->spills, task, table_records(self));
    free_table(self);
    start_table(self);
    self->last = batch_buffer_new(self->stream.key_type, self->stream.value_type);
    return spills_merge(self->spills, &self->stream);
}

// Carrying a key over to the next batch copies its accumulator. So one that spans many batches takes them in
// until it has doubled, and a long list takes linear time.
static bool add_more_of_only_key(Combiner *self) {
    const int64_t most = 2 * accumulators_size(self->accumulators);
    Batch merged;
    while (key_table_keys(self->keys)->count == 1 && accumulators_size(self->accumulators) < most &&
           stream_next(self->output, &merged) && add(self, &merged, true)) {
    }
    return !self->stream.task->stopped;
}

// Merged runs are in key order, so every key of a batch but the last is complete.
static bool next_from_spills(Combiner *self, Batch *batch) {
    Task *task = self->stream.task;
    if (self->gave_last) {
        return false;
    }
    const Batch last = batch_buffer_view(&self->last);
    Batch merged;
    if (!stream_next(self->output, &merged)) {
        *batch = last;
        self->gave_last = true;
        return true;
    }
    clear_table(self);
    if ((last.key.count > 0 && !add(self, &last, true)) || !add(self, &merged, true) ||
        !add_more_of_only_key(self)) {
        return false;
    }
    const Batch all = table_records(self);
    const Batch open = batch_slice(self->stream.arena, &all, all.key.count - 1, 1);
    if (column_size(&open.value) > task_whole_limit(task)) {
        return fail_for_large_key(task, self->evaluator.dataset, &open.key, 0);
    }
    batch_buffer_clear(&self->last);
    batch_buffer_append(&self->last, &open);
    *batch = batch_slice(self->stream.arena, &all, 0, all.key.count - 1);
    return true;
}

static bool next_combined(Stream *stream, Batch *batch) {
    Combiner *self = (Combiner *)stream;
    if (!self->output) {
        read_input(self);
        if (stream->task->stopped) {
            return false;
        }
        self->output = open_output(self);
    }
    return self->last.keys ? next_from_spills(self, batch) : stream_next(self->output, batch);
}

static void release_combiner(Stream *stream) {
    Combiner *self = (Combiner *)stream;
    stream_close(self->output);
    spills_free(self->spills);
    batch_buffer_free(&self->last);
    free_table(self);
}

Stream *combine_stream_by(Stream *input, Evaluator evaluator, CombineMode mode, CombineFunctions functions) {
    static const StreamClass CLASS = {sizeof(Combiner), next_combined, release_combiner};
    if (mode == COMBINE_NOTHING) {
        return map_values_with(input, evaluator, functions.create);
    }
    Combiner *self = stream_over(&CLASS, stream_in_pieces(input));
    self->stream.value_type = functions.with ? expr_type(functions.with) : input->value_type;
    self->functions = functions;
    self->evaluator = evaluator;
    self->mode = mode;
    self->spills = spills_new(false);
    start_table(self);
    return &self->stream;
}

static bool has_no_keys(const Stream *records) {
    return records->key_type->kind == TYPE_NULL;
}

static bool next_record_as_key(Stream *stream, Batch *batch) {
    if (!stream_next(stream->input, batch)) {
        return false;
    }
    batch->key = has_no_keys(stream->input) ? batch->value
                                            : column_of_fields(stream->arena, stream->key_type,
                                                               (Column[]){batch->key, batch->value});
    batch->value = column_new(stream->arena, stream->value_type, batch->key.count);
    return true;
}

static bool next_key_as_record(Stream *stream, Batch *batch) {
    if (!stream_next(stream->input, batch)) {
        return false;
    }
    const Column *fields = batch->key.children;
    *batch = has_no_keys(stream) ? (Batch){batch->value, batch->key} : (Batch){fields[0], fields[1]};
    return true;
}

// Combines with the whole record as the key, and nothing as the value. Bare values hash faster than pairs.
static Stream *distinct_stream(Stream *input, Evaluator evaluator, CombineMode mode) {
    static const StreamClass PACK = {sizeof(Stream), next_record_as_key, NULL};
    static const StreamClass UNPACK = {sizeof(Stream), next_key_as_record, NULL};
    Stream *packed = stream_over(&PACK, input);
    packed->key_type = has_no_keys(input) ? input->value_type
                                          : type_pair(input->task->arena, input->key_type, input->value_type);
    packed->value_type = type_scalar(TYPE_NULL);
    Stream *unpacked =
        stream_over(&UNPACK, combine_stream_by(packed, evaluator, mode, (CombineFunctions){0}));
    unpacked->key_type = input->key_type;
    unpacked->value_type = input->value_type;
    return unpacked;
}

Stream *combine_stream(Stream *input, Evaluator evaluator, CombineMode mode) {
    const PlanDataset *dataset = plan_dataset(input->task->settings->plan, evaluator.dataset);
    if (dataset->op->computation == COMPUTE_DISTINCT) {
        return mode == COMBINE_NOTHING ? input : distinct_stream(input, evaluator, mode);
    }
    return combine_stream_by(input, evaluator, mode, dataset->combine);
}
