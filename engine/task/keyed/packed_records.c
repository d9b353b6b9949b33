// An integer key seldom needs all its bits, so what goes with it can ride in the rest: its value, if that is
// an integer too and fits, or else its row. The keys are then sorted where they lie, and are not fetched
// again from all over memory.
#include "engine/task/keyed/packed_records.h"

#include "engine/data/sort/radix.h"

static const uint64_t SIGN_BIT = 1ULL << 63U;

// How the integers of a column map to small numbers of the same order.
typedef struct {
    uint64_t flip;
    WordRange range;
} Packing;

typedef struct {
    Stream stream;
    Batch records; // whose keys' cells are the packed words
    Packing keys, values;
    bool holds_values;
    unsigned low_bits; // below the key
    int64_t given;
} PackedRecords;

static bool is_plain_integers(const Column *column) {
    return column->type->kind == TYPE_INT && !column->nulls;
}

static Packing packing_of(const Column *integers, uint64_t flip) {
    return (Packing){flip, measure_words(integers->cells, integers->count, flip)};
}

static inline uint64_t pack(Packing packing, uint64_t integer) {
    return ((integer ^ packing.flip) - packing.range.least) >> packing.range.unused_bits;
}

static Column unpack(Arena *arena, Packing packing, const uint64_t *words, int64_t count, unsigned shift) {
    const Column integers = column_new(arena, type_scalar(TYPE_INT), count);
    const uint64_t mask = (1ULL << packing.range.bits) - 1;
    uint64_t *restrict out = integers.cells;
    for (int64_t i = 0; i < count; i++) {
        out[i] =
            (((words[i] >> shift & mask) << packing.range.unused_bits) + packing.range.least) ^ packing.flip;
    }
    return integers;
}

static bool next_unpacked(Stream *stream, Batch *batch) {
    PackedRecords *self = (PackedRecords *)stream;
    const int64_t count = MIN(self->records.key.count - self->given, BATCH_ROWS);
    const uint64_t *words = (const uint64_t *)self->records.key.cells + self->given;
    self->given += count;
    batch->key = unpack(stream->arena, self->keys, words, count, self->low_bits);
    if (self->holds_values) {
        batch->value = unpack(stream->arena, self->values, words, count, 0);
        return count > 0;
    }
    int32_t *rows = ARENA_TAKE(stream->arena, int32_t, count);
    const uint64_t mask = (1ULL << self->low_bits) - 1;
    for (int64_t i = 0; i < count; i++) {
        rows[i] = (int32_t)(words[i] & mask);
    }
    batch->value = column_gather(stream->arena, &self->records.value, rows, count);
    return count > 0;
}

static void pack_and_sort(const PackedRecords *self) {
    const PackedRecords at = *self; // in registers
    const int64_t count = at.records.key.count;
    uint64_t *words = at.records.key.cells;
    uint64_t *values = at.holds_values ? at.records.value.cells : NULL;
    for (int64_t row = 0; row < count; row++) {
        words[row] = pack(at.keys, words[row]) << at.low_bits |
                     (values ? pack(at.values, values[row]) : (uint64_t)row);
    }
    if (!at.keys.range.ascending) {
        g_autofree uint64_t *spare = values ? NULL : g_new(uint64_t, count);
        radix_sort(words, values ? values : spare, words, count, at.low_bits,
                   at.low_bits + at.keys.range.bits);
    }
}

Stream *packed_records_stream(Task *task, Batch records, bool descending) {
    static const StreamClass CLASS = {sizeof(PackedRecords), next_unpacked, NULL};
    if (records.key.count == 0 || !is_plain_integers(&records.key)) {
        return NULL;
    }
    const Packing keys = packing_of(&records.key, descending ? ~SIGN_BIT : SIGN_BIT);
    const bool may_hold_values = is_plain_integers(&records.value);
    const Packing values = may_hold_values ? packing_of(&records.value, SIGN_BIT) : (Packing){0};
    const bool holds_values = may_hold_values && keys.range.bits + values.range.bits < 64;
    const unsigned low_bits = holds_values ? values.range.bits : bit_length((uint64_t)records.key.count);
    if (keys.range.bits + low_bits >= 64) {
        return NULL;
    }
    PackedRecords *self = stream_new(&CLASS, task, records.key.type, records.value.type);
    *self = (PackedRecords){self->stream, records, keys, values, holds_values, low_bits, 0};
    pack_and_sort(self);
    return &self->stream;
}
