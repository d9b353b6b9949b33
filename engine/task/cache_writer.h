#pragma once

#include "engine/task/stream.h"

// Passes its input on, and keeps it as a cache block.
Stream *caching_stream(Stream *input, int32_t dataset, int32_t partition);
