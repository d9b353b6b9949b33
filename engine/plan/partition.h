// Which reducer a record goes to, as Spark's Scala API has it.
#pragma once

#include "engine/data/column.h"

void hash_partitions(const Column *keys, int32_t partitions, int32_t *out);

// For distinct, which hashes the pair.
void hash_record_partitions(const Column *keys, const Column *values, int32_t partitions, int32_t *out);

int32_t round_robin_start(int32_t map_partition, int32_t partitions);
