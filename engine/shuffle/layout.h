// How an output is stored: a map output, a cache block or a checkpointed partition.
//
// Its data file holds frames in the order that they were written, so a block is a list of extents. Its index
// file is a table of one frame for each block that is not empty, in order, then the extent lists of the
// blocks that have several. Both open with a block of their own, the stamp, so that no file is sound when
// empty.
#pragma once

#include "engine/shuffle/frame.h"
#include "engine/trace/event.h"

#include <limits.h>

typedef struct {
    TaskId writer;
    int32_t dataset; // NONE for the writer's own output; else a partition that it cached
    int32_t partition;
} OutputName;

static inline OutputName output_of_task(TaskId writer) {
    return (OutputName){writer, NONE, NONE};
}

static inline OutputName output_of_cache(BlockId block, TaskId writer) {
    return (OutputName){writer, block.dataset, block.partition};
}

typedef struct {
    char text[PATH_MAX];
} Path;

// `extension` is "data", "index" or another kind of file that a task leaves.
const char *output_path(Path *path, const char *folder, OutputName name, const char *extension);

uint64_t output_block_seed(OutputName name, int32_t block);

enum {
    STAMP_BLOCK = -1
};

typedef struct {
    int64_t offset;
    int64_t length;
} Extent;

typedef enum {
    ENTRY_BYTES,
    ENTRY_EXTENTS,
    ENTRY_OFFSET, // of its only extent in the data file, or of its list in the index file
    ENTRY_BLOCK,  // in the stamp's entry, how many entries follow
    ENTRY_FIELDS
} EntryField;

#define ENTRY_SIZE (FRAME_HEADER_SIZE + RECORD_SIZE(ENTRY_FIELDS))

// Entries are numbered from STAMP_BLOCK, and sealed with their number in place of a block.
static inline int64_t entry_offset(int32_t entry) {
    return (int64_t)ENTRY_SIZE * ((int64_t)entry - STAMP_BLOCK);
}

// The positions that index frames are sealed with; those of data frames are never negative.
enum {
    ENTRY_POSITION = -1,
    LIST_POSITION = -2,
};
