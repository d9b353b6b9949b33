// Normally the index gives the block's extents, the stretches of the data file that hold it, and reads walk
// through them in order.
//
// - A file is missing: READ_NO_INDEX or READ_NO_DATA. Any other failure to open one is READ_UNREADABLE.
// - An entry fails its checksum, or its extents do not add up to the block: READ_DAMAGED.
// - A file ends too soon: READ_CUT_SHORT.
#include "engine/shuffle/block.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static ReadStatus read_frame(int file, char *frame, size_t size, int64_t offset, uint64_t seed,
                             int64_t position) {
    const ReadStatus status = read_file_range(file, frame, size, offset);
    return status == READ_OK ? frame_check(frame, size, seed, position) : status;
}

ReadStatus index_read_entry(int index, OutputName name, int32_t block, uint64_t entry[ENTRY_FIELDS]) {
    char frame[ENTRY_SIZE];
    const ReadStatus status = read_frame(index, frame, sizeof frame, entry_offset(block),
                                         output_block_seed(name, block), ENTRY_POSITION);
    if (status != READ_OK) {
        return status;
    }
    return record_parse(frame + FRAME_HEADER_SIZE, entry, ENTRY_FIELDS) ? READ_OK : READ_DAMAGED;
}

// Reading trusts the extents to be exactly the block.
static ReadStatus keep_extents(StoredBlock *stored, const void *list, size_t count) {
    Extent *extents = g_memdup2(list, sizeof *extents * count);
    int64_t left = stored->size;
    for (size_t i = 0; i < count && left >= 0; i++) {
        const Extent extent = extents[i];
        const bool sound =
            extent.offset >= 0 && extent.length >= 0 && extent.length <= INT64_MAX - extent.offset;
        left = sound ? left - extent.length : -1;
    }
    if (left != 0) {
        g_free(extents);
        return READ_DAMAGED;
    }
    stored->extents = extents;
    return READ_OK;
}

static ReadStatus read_extents(StoredBlock *stored, int index, OutputName name, int32_t block) {
    uint64_t entry[ENTRY_FIELDS];
    ReadStatus status = index_read_entry(index, name, block, entry);
    if (status != READ_OK) {
        return status;
    }
    stored->size = (int64_t)entry[ENTRY_BYTES];
    if (entry[ENTRY_EXTENTS] <= 1) {
        return keep_extents(stored, &(Extent){(int64_t)entry[ENTRY_OFFSET], stored->size}, 1);
    }
    const uint64_t index_size = (uint64_t)lseek(index, 0, SEEK_END);
    if (entry[ENTRY_EXTENTS] > index_size / sizeof(Extent) || entry[ENTRY_OFFSET] > index_size) {
        return READ_CUT_SHORT;
    }
    const size_t size = FRAME_HEADER_SIZE + sizeof(Extent) * entry[ENTRY_EXTENTS];
    g_autofree char *frame = g_malloc(size);
    status = read_frame(index, frame, size, (int64_t)entry[ENTRY_OFFSET], output_block_seed(name, block),
                        LIST_POSITION);
    return status == READ_OK ? keep_extents(stored, frame + FRAME_HEADER_SIZE, entry[ENTRY_EXTENTS]) : status;
}

// Takes up to `most` bytes off the front of the block, as far as they lie together.
static Extent advance(StoredBlock *stored, int64_t most) {
    Extent *extent = &stored->extents[stored->next];
    const Extent taken = {extent->offset, MIN(most, extent->length)};
    extent->offset += taken.length;
    extent->length -= taken.length;
    stored->next += extent->length == 0;
    return taken;
}

ReadStatus stored_block_open(StoredBlock *stored, const char *folder, OutputName name, int32_t block,
                             int64_t position) {
    *stored = (StoredBlock){0};
    Path path;
    const int index = open(output_path(&path, folder, name, "index"), O_RDONLY | O_CLOEXEC);
    if (index < 0) {
        return errno == ENOENT ? READ_NO_INDEX : READ_UNREADABLE;
    }
    const ReadStatus status = read_extents(stored, index, name, block);
    close(index);
    if (status != READ_OK) {
        return status;
    }
    stored->descriptor = open(output_path(&path, folder, name, "data"), O_RDONLY | O_CLOEXEC);
    if (stored->descriptor < 0) {
        const bool missing = errno == ENOENT;
        g_clear_pointer(&stored->extents, g_free);
        return missing ? READ_NO_DATA : READ_UNREADABLE;
    }
    for (int64_t skip = MIN(position, stored->size); skip > 0;) {
        skip -= advance(stored, skip).length;
    }
    return READ_OK;
}

void stored_block_close(StoredBlock *stored) {
    if (stored->extents) {
        close(stored->descriptor);
        g_clear_pointer(&stored->extents, g_free);
    }
}

ReadStatus stored_block_read(void *stored, char *to, size_t length) {
    StoredBlock *block = stored;
    ReadStatus status = READ_OK;
    for (size_t done = 0; status == READ_OK && done < length;) {
        const Extent extent = advance(block, (int64_t)(length - done));
        status = read_file_range(block->descriptor, to + done, (size_t)extent.length, extent.offset);
        done += (size_t)extent.length;
    }
    return status;
}
