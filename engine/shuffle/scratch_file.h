// A new file in the scratch folder, written through a buffer and counted against max_scratch.
// These functions say why they failed through errno.
#pragma once

#include "engine/data/column.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    ERRNO_OVER_QUOTA = ERANGE // no file operation gives this one
};

typedef struct {
    atomic_int_fast64_t used;
    int64_t limit;
} Quota;

// All zeros is a closed file.
typedef struct {
    GString *pending; // append to it, then call scratch_file_drain
    int descriptor;
    int64_t written;
    Quota *quota;
} ScratchFile;

bool scratch_file_create(ScratchFile *file, const char *path, Quota *quota);
// Has no name, so it goes when it is closed, or when its process is killed.
bool scratch_file_create_temporary(ScratchFile *file, const char *folder, Quota *quota);

static inline int64_t scratch_file_size(const ScratchFile *file) {
    return file->written + (int64_t)file->pending->len;
}

bool scratch_file_drain(ScratchFile *file); // writes what is pending, once that is worth a system call
bool scratch_file_flush(ScratchFile *file);

// Appends frames of bounded size to a block, whose size so far is `*block_size`.
bool scratch_file_add_batch(ScratchFile *file, Arena *scratch, const Batch *batch, uint64_t block_seed,
                            int64_t *block_size);

// From here on its writes go to a device that is always full.
bool scratch_file_fill_disk(ScratchFile *file);

// Neither flushes, and both may be repeated. A discarded file no longer counts against the quota.
void scratch_file_close(ScratchFile *file);
void scratch_file_discard(ScratchFile *file);
