// Which blocks of each map output hold records: what Spark keeps in the driver as a MapStatus. It is in the
// shared folder and outlives the outputs, so that a reducer never asks for a block that was empty.
#pragma once

#include "engine/shuffle/output.h"

// Appends to the stage's file in one write. Says why it failed through errno.
bool map_status_publish(const char *shared, TaskId copy, const OutputWriter *output, int32_t reducers);

// `attempts` has the wanted copy of each map partition. Sets `empty` for those known to have nothing for
// `reducer`, and leaves the others.
void map_status_find_empty(const char *shared, int32_t stage, const int32_t *attempts, int32_t maps,
                           int32_t reducer, bool *empty);
