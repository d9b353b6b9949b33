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

enum {
    INDEX_HEAD_ENTRIES = 32
};

// For going through the blocks that are not empty.
typedef struct {
    int descriptor;
    OutputName name;
    int32_t entries; // besides the stamp's
    int64_t head_size;
    char head[INDEX_HEAD_ENTRIES * ENTRY_SIZE]; // the start of the file, which most often is all of it
} Index;

ReadStatus index_open(Index *index, const char *folder, OutputName name); // close it even if this fails
void index_close(Index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Index, index_close)

ReadStatus index_read_entry(const Index *index, int32_t number, uint64_t entry[ENTRY_FIELDS]);

// Opens a closed block through an index that is open already.
ReadStatus stored_block_open_by(StoredBlock *stored, const Index *index, const char *folder, int32_t block,
                                int64_t position);

// Turns an open block into the one of another entry in the same output, and tells which that is.
ReadStatus stored_block_move(StoredBlock *stored, const Index *index, int32_t number, int32_t *block);
