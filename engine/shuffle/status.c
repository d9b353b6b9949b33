#include "engine/shuffle/status.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// A status is the partition and attempt, then a bit for each reducer that is set if its block is empty.
typedef struct {
    int32_t partition;
    int32_t attempt;
} StatusHead;

static size_t status_size(int32_t reducers) {
    return sizeof(StatusHead) + ((size_t)reducers + 7) / 8;
}

static char *status_path(const char *shared, int32_t stage) {
    return g_strdup_printf("%s/%d.status", shared, stage);
}

bool map_status_publish(const char *shared, TaskId copy, const OutputWriter *output, int32_t reducers) {
    const size_t size = status_size(reducers);
    g_autofree uint8_t *status = g_malloc0(size);
    memcpy(status, &(StatusHead){copy.partition, copy.attempt}, sizeof(StatusHead));
    bool any_empty = false;
    for (int32_t reducer = 0; reducer < reducers; reducer++) {
        if (output_writer_block_size(output, reducer) == 0) {
            status[sizeof(StatusHead) + (size_t)reducer / 8] |= 1U << ((unsigned)reducer % 8);
            any_empty = true;
        }
    }
    if (!any_empty) {
        return true;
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

void map_status_find_empty(const char *shared, int32_t stage, const int32_t *attempts, int32_t maps,
                           int32_t reducer, int32_t reducers, bool *empty) {
    g_autofree char *path = status_path(shared, stage);
    g_autofree char *statuses = NULL;
    size_t length = 0;
    if (access(path, F_OK) != 0 || !g_file_get_contents(path, &statuses, &length, NULL)) {
        return;
    }
    const size_t size = status_size(reducers);
    for (size_t offset = 0; offset + size <= length; offset += size) {
        StatusHead head;
        memcpy(&head, statuses + offset, sizeof head);
        if (head.partition >= 0 && head.partition < maps && attempts[head.partition] == head.attempt) {
            const unsigned bits = (uint8_t)statuses[offset + sizeof head + (size_t)reducer / 8];
            empty[head.partition] = bits >> ((unsigned)reducer % 8) & 1U;
        }
    }
}
