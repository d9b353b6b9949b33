// Reads the bytes of one block of a stored output.
#pragma once

#include "engine/shuffle/layout.h"

// All zeros is a closed one.
typedef struct {
    Extent *extents;
    int64_t next;
    int64_t size; // of the whole block
    int descriptor;
} StoredBlock;

// Opens both files by path, and starts `position` bytes into the block.
ReadStatus stored_block_open(StoredBlock *stored, const char *folder, OutputName name, int32_t block,
                             int64_t position);
void stored_block_close(StoredBlock *stored);

// A ReadFunction.
ReadStatus stored_block_read(void *stored, char *to, size_t length);

ReadStatus index_read_entry(int index, OutputName name, int32_t block, uint64_t entry[ENTRY_FIELDS]);
