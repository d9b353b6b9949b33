// Normally a fault deletes, empties or overwrites an output's files in place, and a check reads an output's
// stamp, and then every frame of each block that its index lists.
//
// - The file to damage is gone already: that is no error. Any other failure is one.
// - A check meets a missing, short or damaged block: it stops there, with that status.
#include "engine/shuffle/store.h"

#include "engine/shuffle/block.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

char *store_disk_path(const char *folder, int32_t executor, int32_t incarnation) {
    return executor == REMOTE_STORE ? g_strdup_printf("%s/store", folder)
                                    : g_strdup_printf("%s/disk-%d-%d", folder, executor, incarnation);
}

char *store_executor_socket(int32_t executor, int32_t incarnation) {
    return g_strdup_printf("executor-%d-%d.socket", executor, incarnation);
}

char *store_host_socket(int32_t host) {
    return g_strdup_printf("host-%d.socket", host);
}

char *store_link_name(int32_t executor) {
    return g_strdup_printf("link-%d", executor);
}

char *store_socket_path(int32_t from_executor, const char *socket) {
    g_autofree char *link = store_link_name(from_executor);
    return g_build_filename(link, socket, NULL);
}

// No payload starts with these bytes, so writing them always damages a frame and never mends one.
static bool corrupt_frames(const char *path) {
    static const char NOISE[] = "\xa5\xa5\xa5\xa5";
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool written = true;
    char bytes[FRAME_HEADER_SIZE];
    uint64_t header[FRAME_HEADER_FIELDS];
    for (int64_t offset = 0; written && read_file_range(file, bytes, sizeof bytes, offset) == READ_OK &&
                             record_parse(bytes, header, FRAME_HEADER_FIELDS);
         offset += (int64_t)(sizeof bytes + header[FRAME_LENGTH])) {
        written = pwrite(file, NOISE, sizeof NOISE - 1, offset + (int64_t)sizeof bytes) > 0;
    }
    close(file);
    return written;
}

static bool damage_file(const char *disk, OutputName name, const char *extension, Reason damage,
                        GError **error) {
    Path path;
    output_path(&path, disk, name, extension);
    const bool done = damage == REASON_DELETED     ? unlink(path.text) == 0
                      : damage == REASON_TRUNCATED ? truncate(path.text, 0) == 0
                                                   : corrupt_frames(path.text);
    return done || errno == ENOENT || fail_errno(error, "cannot damage %s", path.text);
}

static bool damage_files(const char *disk, OutputName name, Reason damage, OutputFiles files,
                         GError **error) {
    return (!(files & OUTPUT_DATA) || damage_file(disk, name, "data", damage, error)) &&
           (!(files & OUTPUT_INDEX) || damage_file(disk, name, "index", damage, error));
}

bool store_damage_output(const char *disk, TaskId copy, Reason damage, OutputFiles files, GError **error) {
    return damage_files(disk, output_of_task(copy), damage, files, error);
}

bool store_evict_block(const char *disk, BlockId block, TaskId writer, GError **error) {
    return damage_files(disk, output_of_cache(block, writer), REASON_DELETED, OUTPUT_BOTH, error);
}

static ReadStatus check_entry(StoredBlock *stored, const Index *index, int32_t number, FrameReader *reader) {
    int32_t block = 0;
    ReadStatus status = stored_block_move(stored, index, number, &block);
    frame_reader_start(reader, stored_block_read, stored, output_block_seed(index->name, block), 0,
                       stored->size);
    for (const char *payload = NULL; status == READ_OK && !frame_reader_at_end(reader);) {
        status = frame_reader_next(reader, &payload);
    }
    return status;
}

ReadStatus store_check_output(const char *disk, TaskId copy) {
    const OutputName name = output_of_task(copy);
    FrameReader reader = {0};
    StoredBlock stored = {0};
    g_auto(Index) index;
    ReadStatus status = index_open(&index, disk, name);
    status = status == READ_OK ? stored_block_open_by(&stored, &index, disk, STAMP_BLOCK, 0) : status;
    for (int32_t number = STAMP_BLOCK; status == READ_OK && number < index.entries; number++) {
        status = check_entry(&stored, &index, number, &reader);
    }
    stored_block_close(&stored);
    frame_reader_free(&reader);
    return status;
}

bool store_filled_blocks(const char *disk, TaskId copy, Arena *arena, IndexList *reducers, GError **error) {
    g_auto(Index) index;
    ReadStatus status = index_open(&index, disk, output_of_task(copy));
    for (int32_t number = 0; status == READ_OK && number < index.entries; number++) {
        uint64_t entry[ENTRY_FIELDS];
        status = index_read_entry(&index, number, entry);
        if (status == READ_OK) {
            *ARENA_PUSH(arena, *reducers) = (int32_t)entry[ENTRY_BLOCK];
        }
    }
    Path path;
    return status == READ_OK ||
           fail_testbed(error, "cannot read %s: %s", output_path(&path, disk, output_of_task(copy), "index"),
                        read_status_text(status));
}
