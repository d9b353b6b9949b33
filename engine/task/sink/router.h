// Says which reducer each record of a map task goes to.
#pragma once

#include "engine/data/buffer.h"
#include "engine/plan/dataset.h"
#include "engine/task/stream.h"

typedef struct {
    Partitioner partitioner;
    ColumnBuffer *bounds; // of a range partitioner
    int32_t map;
    int64_t routed; // records so far
} Router;

// For the records of this stream. If a sort's bounds cannot be read, their task is stopped.
Router router_open(const Stream *records);
void router_close(Router *router);

void router_route(Router *router, Arena *scratch, const Batch *batch, int32_t *out);
