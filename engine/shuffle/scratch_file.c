// Normally bytes gather in memory, and are written and counted against the quota once there are enough.
//
// - They would pass the quota: none is written, and errno is ERRNO_OVER_QUOTA.
// - A write fails: what was written before it still counts. Closing keeps errno for the caller's message.
// - The file exists already: creating it fails, and nothing is overwritten.
#include "engine/shuffle/scratch_file.h"

#include "engine/shuffle/codec.h"
#include "engine/shuffle/frame.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    WRITE_SIZE = 192 * 1024,
    FRAME_ROWS = 4 * BATCH_ROWS,
    FRAME_BYTES = 256 * 1024,
};

static bool adopt(ScratchFile *file, int descriptor, Quota *quota) {
    if (descriptor >= 0) {
        *file = (ScratchFile){.pending = g_string_new(NULL), .descriptor = descriptor, .quota = quota};
    }
    return descriptor >= 0;
}

bool scratch_file_create(ScratchFile *file, const char *path, Quota *quota) {
    return adopt(file, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), quota);
}

bool scratch_file_create_temporary(ScratchFile *file, const char *folder, Quota *quota) {
    g_autofree char *path = g_build_filename(folder, "spill-XXXXXX", NULL);
    return adopt(file, g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600), quota) && unlink(path) == 0;
}

bool scratch_file_drain(ScratchFile *file) {
    return file->pending->len < WRITE_SIZE || scratch_file_flush(file);
}

bool scratch_file_flush(ScratchFile *file) {
    GString *pending = file->pending;
    if (file->quota->used + (int64_t)pending->len > file->quota->limit) {
        errno = ERRNO_OVER_QUOTA;
        return false;
    }
    for (size_t done = 0; done < pending->len;) {
        const ssize_t wrote = write(file->descriptor, pending->str + done, pending->len - done);
        if (wrote < 0) {
            return false;
        }
        done += (size_t)wrote;
        file->written += wrote;
        file->quota->used += wrote;
    }
    g_string_truncate(pending, 0);
    return true;
}

bool scratch_file_add_batch(ScratchFile *file, Arena *scratch, const Batch *batch, uint64_t block_seed,
                            int64_t *block_size) {
    for (int64_t start = 0; start < batch->key.count;) {
        const Batch piece =
            batch_slice(scratch, batch, start, batch_rows_within(batch, start, FRAME_ROWS, FRAME_BYTES));
        const size_t begin = frame_begin(file->pending);
        batch_encode(file->pending, scratch, &piece);
        frame_end(file->pending, begin, block_seed, *block_size);
        *block_size += (int64_t)(file->pending->len - begin);
        start += piece.key.count;
        if (!scratch_file_drain(file)) {
            return false;
        }
    }
    return true;
}

bool scratch_file_fill_disk(ScratchFile *file) {
    const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    if (full >= 0) {
        close(file->descriptor);
        file->descriptor = full;
    }
    return full >= 0;
}

void scratch_file_close(ScratchFile *file) {
    if (file->pending) {
        const int cause = errno;
        close(file->descriptor);
        g_string_free(file->pending, TRUE);
        *file = (ScratchFile){0};
        errno = cause;
    }
}

void scratch_file_discard(ScratchFile *file) {
    if (file->pending) {
        file->quota->used -= file->written;
    }
    scratch_file_close(file);
}
