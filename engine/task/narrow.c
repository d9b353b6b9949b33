#include "engine/task/narrow.h"

#include "engine/data/buffer.h"
#include "engine/plan/dataset.h"
#include "engine/task/source.h"

typedef struct {
    Stream stream;
    Source *source;
} SourceStream;

static bool next_from_source(Stream *stream, Batch *batch) {
    g_autoptr(GError) error = NULL;
    if (!source_next(((SourceStream *)stream)->source, stream->arena, batch, &error)) {
        return task_fail_with(stream->task, error);
    }
    stream->task->metrics.records_read += batch->key.count;
    return batch->key.count > 0;
}

static void release_source(Stream *stream) {
    source_free(((SourceStream *)stream)->source);
}

Stream *source_stream(Task *task, int32_t dataset, int32_t partition) {
    static const StreamClass CLASS = {sizeof(SourceStream), next_from_source, release_source};
    const PlanDataset *planned = plan_dataset(task->settings->plan, dataset);
    SourceStream *self = stream_new(&CLASS, task, planned->key_type, planned->value_type);
    self->source = source_open(task->settings->plan, dataset, partition);
    return &self->stream;
}

typedef struct {
    Stream stream;
    Evaluator evaluator;
    Evaluator for_key, for_value;
    const PlanDataset *dataset;
} Transform;

static void *transform_new(const StreamClass *class, Stream *input, Evaluator evaluator) {
    Transform *self = stream_over(class, input);
    self->for_key = evaluator_fork(&evaluator);
    self->for_value = evaluator_fork(&evaluator);
    self->evaluator = evaluator;
    self->dataset = plan_dataset(input->task->settings->plan, evaluator.dataset);
    self->stream.key_type = self->dataset->key_type;
    self->stream.value_type = self->dataset->value_type;
    return self;
}

// Replaces the key and the value, where the dataset has an expression for them.
static bool project(Transform *self, const Column *variables, int64_t count, Batch *batch) {
    const PlanDataset *dataset = self->dataset;
    Arena *arena = self->stream.arena;
    return (!dataset->key || evaluate(&self->for_key, dataset->key, arena, variables, count, &batch->key)) &&
           (!dataset->value ||
            evaluate(&self->for_value, dataset->value, arena, variables, count, &batch->value));
}

static bool next_mapped(Stream *stream, Batch *batch) {
    return stream_next(stream->input, batch) &&
           project((Transform *)stream, (Column[]){batch->key, batch->value}, batch->key.count, batch);
}

Stream *map_stream(Stream *input, Evaluator evaluator) {
    static const StreamClass CLASS = {sizeof(Transform), next_mapped, NULL};
    return transform_new(&CLASS, input, evaluator);
}

typedef struct {
    Stream stream;
    Evaluator evaluator;
    const Expr *expr;
} ValueMapper;

static bool next_with_new_values(Stream *stream, Batch *batch) {
    ValueMapper *self = (ValueMapper *)stream;
    return stream_next(stream->input, batch) &&
           evaluate(&self->evaluator, self->expr, stream->arena, (Column[]){batch->value}, batch->key.count,
                    &batch->value);
}

Stream *map_values_with(Stream *input, Evaluator evaluator, const Expr *expr) {
    static const StreamClass CLASS = {sizeof(ValueMapper), next_with_new_values, NULL};
    ValueMapper *self = stream_over(&CLASS, input);
    self->evaluator = evaluator;
    self->expr = expr;
    self->stream.value_type = expr_type(expr);
    return &self->stream;
}

static bool next_filtered(Stream *stream, Batch *batch) {
    Transform *self = (Transform *)stream;
    Column keep;
    if (!stream_next(stream->input, batch) ||
        !evaluate(&self->evaluator, self->dataset->where, stream->arena, (Column[]){batch->key, batch->value},
                  batch->key.count, &keep)) {
        return false;
    }
    int32_t *rows = ARENA_TAKE(stream->arena, int32_t, keep.count);
    const int32_t kept = column_rows_where(&keep, true, rows);
    if (kept < keep.count) {
        *batch = batch_gather(stream->arena, batch, rows, kept);
    }
    return true;
}

Stream *filter_stream(Stream *input, Evaluator evaluator) {
    static const StreamClass CLASS = {sizeof(Transform), next_filtered, NULL};
    return transform_new(&CLASS, input, evaluator);
}

// One batch of arrays may hold any number of items, so they go out over several calls.
typedef struct {
    Transform transform;
    Arena *arrays_arena;
    Batch parents;
    Column arrays;
    int64_t row, item; // the next to go out
    ExprRepeats repeats;
    GHashTable *known;
    Arena *known_arena;
} Exploder;

static bool explode_next_batch(Exploder *self) {
    Transform *transform = &self->transform;
    if (!stream_next(transform->stream.input, &self->parents)) {
        return false;
    }
    arena_reset(self->arrays_arena);
    self->row = 0;
    const Column variables[] = {self->parents.key, self->parents.value};
    const bool rows_alone = transform->dataset->op->computation == COMPUTE_MAP_PARTITIONS;
    return evaluate(&transform->evaluator, transform->dataset->explode, self->arrays_arena,
                    variables + rows_alone, self->parents.key.count, &self->arrays);
}

static int64_t take_items(Exploder *self, int32_t *parents, int32_t *items) {
    int64_t count = 0;
    while (count < BATCH_ROWS && self->row < self->arrays.count) {
        const Span span =
            column_is_null(&self->arrays, self->row) ? (Span){0} : self->arrays.spans[self->row];
        for (; count < BATCH_ROWS && self->item < span.length; count++) {
            parents[count] = (int32_t)self->row;
            items[count] = (int32_t)(span.start + self->item++);
        }
        if (self->item == span.length) {
            self->row++;
            self->item = 0;
        }
    }
    return count;
}

// The parents of these items, which `parents` then counts from the first of them.
static ExprRepeats describe_parents(Exploder *self, int32_t *parents, int64_t count) {
    Arena *arena = self->transform.stream.arena;
    const int32_t first = parents[0];
    for (int64_t i = 0; i < count; i++) {
        parents[i] -= first;
    }
    const int64_t parent_count = parents[count - 1] + 1;
    const Batch used = batch_slice(arena, &self->parents, first, parent_count);
    const Column *variables = arena_copy(arena, (Column[]){used.key, used.value}, 2 * sizeof(Column));
    const bool rows_alone =
        self->transform.dataset->op->computation == COMPUTE_MAP_PARTITIONS; // which has no key
    return (ExprRepeats){
        variables + rows_alone, 2 - rows_alone, parents, parent_count, parent_count == 1 ? self->known : NULL,
        self->known_arena};
}

static bool next_exploded(Stream *stream, Batch *batch) {
    Exploder *self = (Exploder *)stream;
    if (self->row == self->arrays.count && !explode_next_batch(self)) {
        return false;
    }
    int32_t *parents = ARENA_TAKE(stream->arena, int32_t, BATCH_ROWS);
    int32_t *items = ARENA_TAKE(stream->arena, int32_t, BATCH_ROWS);
    if (self->item < BATCH_ROWS) { // the last batch was not all of this parent
        g_hash_table_remove_all(self->known);
        arena_reset(self->known_arena);
    }
    const int64_t count = take_items(self, parents, items);
    if (count == 0) {
        *batch = (Batch){0};
        return true;
    }
    const PlanDataset *dataset = self->transform.dataset;
    const ExprRepeats repeats = describe_parents(self, parents, count);
    Column *variables = ARENA_NEW(stream->arena, Column, repeats.variable_count + 1);
    variables[repeats.variable_count] = column_gather(stream->arena, self->arrays.children, items, count);
    for (int32_t i = 0; i < repeats.variable_count; i++) {
        if (expr_uses_variable(dataset->key, i) || expr_uses_variable(dataset->value, i)) {
            variables[i] = column_gather(stream->arena, &repeats.variables[i], parents, count);
        }
    }
    self->repeats = repeats;
    return project(&self->transform, variables, count, batch);
}

static void release_exploder(Stream *stream) {
    Exploder *self = (Exploder *)stream;
    arena_free(self->arrays_arena);
    arena_free(self->known_arena);
    g_hash_table_destroy(self->known);
}

Stream *flat_map_stream(Stream *input, Evaluator evaluator) {
    static const StreamClass CLASS = {sizeof(Exploder), next_exploded, release_exploder};
    Exploder *self = transform_new(&CLASS, input, evaluator);
    self->arrays_arena = arena_new();
    self->known_arena = arena_new();
    self->known = g_hash_table_new(NULL, NULL);
    self->transform.for_key.repeats = &self->repeats;
    self->transform.for_value.repeats = &self->repeats;
    return &self->transform.stream;
}

// Gives one record, whose value is the array of its input's (key, value) tuples.
typedef struct {
    Stream stream;
    int32_t dataset;
    BatchBuffer records;
    int64_t held;
} WholePartition;

static bool next_whole_partition(Stream *stream, Batch *batch) {
    WholePartition *self = (WholePartition *)stream;
    Task *task = stream->task;
    if (stream->input->ended) {
        return false;
    }
    while (stream_next(stream->input, batch)) {
        batch_buffer_append(&self->records, batch);
        task_hold(task, &self->held, batch_buffer_size(&self->records));
        if (self->held > task_whole_limit(task)) {
            return task_fail(task, REASON_ERROR,
                             "%s needs a whole partition as `rows`, and it does not fit in memory; use more "
                             "partitions, or raise cluster.memory",
                             task->graph->datasets[self->dataset].name);
        }
    }
    const Batch records = batch_buffer_view(&self->records);
    *batch = (Batch){column_new(stream->arena, stream->key_type, 1),
                     column_new(stream->arena, stream->value_type, 1)};
    batch->value.spans[0] = (Span){0, records.key.count};
    batch->value.children[0] = column_of_fields(stream->arena, stream->value_type->children[0],
                                                (Column[]){records.key, records.value});
    return true;
}

static void release_whole_partition(Stream *stream) {
    WholePartition *self = (WholePartition *)stream;
    task_hold(stream->task, &self->held, 0);
    batch_buffer_free(&self->records);
}

Stream *map_partitions_stream(Stream *input, Evaluator evaluator) {
    static const StreamClass CLASS = {sizeof(WholePartition), next_whole_partition, release_whole_partition};
    Arena *arena = input->task->arena;
    WholePartition *self = stream_over(&CLASS, stream_in_pieces(input));
    self->dataset = evaluator.dataset;
    self->records = batch_buffer_new(input->key_type, input->value_type);
    self->stream.key_type = type_scalar(TYPE_NULL);
    self->stream.value_type = type_array(arena, type_pair(arena, input->key_type, input->value_type));
    return flat_map_stream(&self->stream, evaluator);
}
