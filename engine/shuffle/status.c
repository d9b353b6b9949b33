#include "engine/shuffle/status.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// The reducers whose blocks are not empty, in order. A map output with no empty block has no status.
typedef struct {
    int32_t partition;
    int32_t attempt;
    int32_t filled;
    int32_t reducers[];
} Status;

static size_t status_size(int32_t filled) {
    return sizeof(Status) + sizeof(int32_t) * (size_t)filled;
}

static char *status_path(const char *shared, int32_t stage) {
    return g_strdup_printf("%s/%d.status", shared, stage);
}

bool map_status_publish(const char *shared, TaskId copy, const OutputWriter *output, int32_t reducers) {
    const int32_t filled = output_writer_filled_count(output);
    if (filled == reducers) {
        return true;
    }
    const size_t size = status_size(filled);
    g_autofree Status *status = g_malloc(size);
    *status = (Status){copy.partition, copy.attempt, filled};
    for (int32_t i = 0; i < filled; i++) {
        status->reducers[i] = output_writer_filled_block(output, i);
    }
    g_autofree char *path = status_path(shared, copy.stage);
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) {
        return false;
    }
    errno = ENOSPC; // what a short write means
    const bool written = write(file, status, size) == (ssize_t)size;
    close(file);
    return written;
}

static int compare_reducers(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

// The file is mapped, since one reducer looks at little of it. Its last status may be half written.
void map_status_find_empty(const char *shared, int32_t stage, const int32_t *attempts, int32_t maps,
                           int32_t reducer, bool *empty) {
    g_autofree char *path = status_path(shared, stage);
    g_autoptr(GMappedFile) file = access(path, F_OK) == 0 ? g_mapped_file_new(path, false, NULL) : NULL;
    const char *statuses = file ? g_mapped_file_get_contents(file) : NULL;
    const size_t length = file ? g_mapped_file_get_length(file) : 0;
    for (size_t offset = 0; offset + sizeof(Status) <= length;) {
        const Status *status = (const void *)(statuses + offset);
        offset += status_size(MAX(status->filled, 0));
        if (offset <= length && status->filled >= 0 && status->partition >= 0 && status->partition < maps &&
            attempts[status->partition] == status->attempt) {
            empty[status->partition] = !bsearch(&reducer, status->reducers, (size_t)status->filled,
                                                sizeof reducer, compare_reducers);
        }
    }
}
