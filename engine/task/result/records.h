// Comparing and hashing results as plain values. A record is a list of its key and its value.
#pragma once

#include "engine/data/type.h"
#include "engine/data/value.h"
#include "engine/task/result/sort_order.h"

// Which differences mean something in a job's result.
typedef struct {
    const Type *type; // of a record, or of a count's or reduce's value
    SortOrder order;
    bool keys_ordered; // that order is of the keys themselves, and so is part of the digest
    bool arrays_are_bags;
    bool near; // doubles that another engine or a person worked out need agree to 12 digits only
} ResultShape;

Value value_pair(Arena *arena, Value key, Value value);
bool is_list_of_pairs(const Value *list);

// Exact, but for the orders that mean nothing.
uint64_t value_digest(const Value *value, const Type *type, bool arrays_are_bags);

typedef struct {
    int64_t count;
    uint64_t sum, key_order;
    uint64_t order; // in any sorted result. Traces do not store it
} RecordsDigest;
void digest_add_record(RecordsDigest *digest, const Value *record, const ResultShape *shape);
uint64_t digest_finish(const RecordsDigest *digest);

// NULL if they are the same; otherwise the first difference, in words.
char *value_difference(const Value *actual, const Value *expected, const ResultShape *shape);
char *records_difference(const Value *actual, const Value *expected, const ResultShape *shape);
