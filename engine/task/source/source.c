#include "engine/task/source.h"

#include "engine/plan/dataset.h"
#include "engine/task/source/lines.h"

// A partition is a slice of the numbers, of the records, or of the bytes of all the files end to end.
struct Source {
    const PlanDataset *dataset;
    int64_t next, end;
    int32_t next_file;
    int64_t next_file_start;
    LineReader *lines;
};

static int64_t total_bytes(const DatasetSpec *spec) {
    int64_t bytes = 0;
    for (int32_t i = 0; i < spec->file_count; i++) {
        bytes += spec->files[i].size;
    }
    return bytes;
}

static int64_t total_extent(const DatasetSpec *spec) {
    switch (OPERATORS[spec->op].input) {
    case READS_RANGE:
        return spec->range;
    case READS_RECORDS:
        return spec->record_count;
    case READS_FILES:
        return total_bytes(spec);
    case READS_ONE_DATASET:
    case READS_TWO_DATASETS:
    case READS_DATASET_LIST:
        break;
    }
    g_assert_not_reached();
}

Source *source_open(const Plan *plan, int32_t dataset, int32_t partition) {
    Source *source = g_new0(Source, 1);
    source->dataset = plan_dataset(plan, dataset);
    const __int128_t extent = total_extent(source->dataset->spec);
    const int32_t partitions = plan_graph(plan)->datasets[dataset].partitions;
    source->next = (int64_t)(extent * partition / partitions);
    source->end = (int64_t)(extent * (partition + 1) / partitions);
    return source;
}

void source_free(Source *source) {
    if (source) {
        line_reader_free(source->lines);
        g_free(source);
    }
}

static Column count_from(Arena *arena, int64_t first, int64_t count) {
    const Column numbers = column_new(arena, type_scalar(TYPE_INT), count);
    int64_t *restrict out = numbers.ints;
#pragma GCC unroll 4
    for (int64_t row = 0; row < count; row++) {
        out[row] = first + row;
    }
    return numbers;
}

static Batch literal_batch(Arena *arena, const PlanDataset *dataset, int64_t first, int64_t count) {
    Value *keys = ARENA_TAKE(arena, Value, count);
    Value *values = ARENA_TAKE(arena, Value, count);
    for (int64_t row = 0; row < count; row++) {
        keys[row] = dataset->spec->records[first + row].key;
        values[row] = dataset->spec->records[first + row].value;
    }
    return (Batch){column_from_values(arena, dataset->key_type, keys, count),
                   column_from_values(arena, dataset->value_type, values, count)};
}

// Leaves `lines` NULL once no file is left.
static bool open_next_file(Source *source, GError **error) {
    const DatasetSpec *spec = source->dataset->spec;
    g_clear_pointer(&source->lines, line_reader_free);
    while (source->next_file < spec->file_count && source->next_file_start < source->end) {
        const InputFile *file = &spec->files[source->next_file++];
        const int64_t start = MAX(source->next - source->next_file_start, 0);
        const int64_t end = MIN(source->end - source->next_file_start, file->size);
        source->next_file_start += file->size;
        if (start < end) {
            source->lines = line_reader_open(file, start, end, error);
            return source->lines != NULL;
        }
    }
    return true;
}

static bool next_lines(Source *source, Column *lines, GError **error) {
    lines->count = 0;
    do {
        if (source->lines && !line_reader_next(source->lines, lines->texts, &lines->count, error)) {
            return false;
        }
        if (lines->count == 0 && !open_next_file(source, error)) {
            return false;
        }
    } while (lines->count == 0 && source->lines);
    return true;
}

bool source_next(Source *source, Arena *arena, Batch *batch, GError **error) {
    const PlanDataset *dataset = source->dataset;
    if (dataset->op->input == READS_FILES) {
        batch->value = column_new(arena, dataset->value_type, BATCH_ROWS);
        if (!next_lines(source, &batch->value, error)) {
            return false;
        }
    } else {
        const int64_t first = source->next;
        const int64_t count = MIN(source->end - first, BATCH_ROWS);
        source->next += count;
        if (dataset->op->input == READS_RECORDS) {
            *batch = literal_batch(arena, dataset, first, count);
            return true;
        }
        batch->value = count_from(arena, first, count);
    }
    batch->key = column_of_nulls(arena, dataset->key_type, batch->value.count);
    return true;
}
