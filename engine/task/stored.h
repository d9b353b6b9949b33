// Streams over what other attempts stored.
#pragma once

#include "engine/task/stream.h"

// One reducer's blocks of a map stage, in map order.
Stream *shuffle_stream(Task *task, int32_t stage, int32_t reducer);
// The map partition that its last batch came from.
int32_t shuffle_stream_source(const Stream *stream);

// The partition as a checkpoint or a cache block has it, or NULL if it has to be computed.
Stream *stored_partition_stream(Task *task, int32_t dataset, int32_t partition);

// Stops the task if any cache block that its launch lists is gone.
bool check_cached_inputs(Task *task);

// Hands a committed map output over to the remote shuffle store. A failure stops the task.
void push_map_output(Task *task);
