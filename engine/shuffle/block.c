// Normally the index gives the block's extents, the stretches of the data file that hold it, and reads walk
// through them in order. A block with no entry is empty.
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

ReadStatus index_read_entry(const Index *index, int32_t number, uint64_t entry[ENTRY_FIELDS]) {
    char further[ENTRY_SIZE];
    const int64_t offset = entry_offset(number);
    const bool is_in_head = offset + (int64_t)ENTRY_SIZE <= index->head_size;
    const char *frame = is_in_head ? index->head + offset : further;
    const uint64_t seed = output_block_seed(index->name, number);
    const ReadStatus status =
        is_in_head ? frame_check(frame, ENTRY_SIZE, seed, ENTRY_POSITION)
                   : read_frame(index->descriptor, further, ENTRY_SIZE, offset, seed, ENTRY_POSITION);
    if (status != READ_OK) {
        return status;
    }
    const bool sound =
        record_parse(frame + FRAME_HEADER_SIZE, entry, ENTRY_FIELDS) && entry[ENTRY_BLOCK] <= INT32_MAX;
    return sound ? READ_OK : READ_DAMAGED;
}

ReadStatus index_open(Index *index, const char *folder, OutputName name) {
    Path path;
    index->descriptor = open(output_path(&path, folder, name, "index"), O_RDONLY | O_CLOEXEC);
    index->name = name;
    index->entries = 0;
    if (index->descriptor < 0) {
        return errno == ENOENT ? READ_NO_INDEX : READ_UNREADABLE;
    }
    index->head_size = pread(index->descriptor, index->head, sizeof index->head, 0);
    uint64_t stamp[ENTRY_FIELDS];
    const ReadStatus status = index_read_entry(index, STAMP_BLOCK, stamp);
    index->entries = status == READ_OK ? (int32_t)stamp[ENTRY_BLOCK] : 0;
    return status;
}

void index_close(Index *index) {
    if (index->descriptor >= 0) {
        close(index->descriptor);
    }
}

// A binary search that first tries the last place where the entry can be, which is right if no block is
// empty. It leaves all zeros for a block that has none.
static ReadStatus find_entry(const Index *index, int32_t block, int32_t *number,
                             uint64_t entry[ENTRY_FIELDS]) {
    if (block == STAMP_BLOCK) {
        *number = STAMP_BLOCK;
        return index_read_entry(index, STAMP_BLOCK, entry);
    }
    int32_t first = 0;
    int32_t last = MIN(block, index->entries - 1);
    for (*number = last; first <= last; *number = first + (last - first) / 2) {
        const ReadStatus status = index_read_entry(index, *number, entry);
        if (status != READ_OK || (int32_t)entry[ENTRY_BLOCK] == block) {
            return status;
        }
        if ((int32_t)entry[ENTRY_BLOCK] < block) {
            first = *number + 1;
        } else {
            last = *number - 1;
        }
    }
    memset(entry, 0, sizeof *entry * ENTRY_FIELDS);
    return READ_OK;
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
    g_free(stored->extents);
    stored->extents = extents;
    stored->next = 0;
    return READ_OK;
}

static ReadStatus read_extents(StoredBlock *stored, const Index *index, int32_t number,
                               const uint64_t entry[ENTRY_FIELDS]) {
    stored->size = (int64_t)entry[ENTRY_BYTES];
    if (entry[ENTRY_EXTENTS] <= 1) {
        return keep_extents(stored, &(Extent){(int64_t)entry[ENTRY_OFFSET], stored->size}, 1);
    }
    const uint64_t index_size = (uint64_t)lseek(index->descriptor, 0, SEEK_END);
    if (entry[ENTRY_EXTENTS] > index_size / sizeof(Extent) || entry[ENTRY_OFFSET] > index_size) {
        return READ_CUT_SHORT;
    }
    const size_t size = FRAME_HEADER_SIZE + sizeof(Extent) * entry[ENTRY_EXTENTS];
    g_autofree char *frame = g_malloc(size);
    const ReadStatus status = read_frame(index->descriptor, frame, size, (int64_t)entry[ENTRY_OFFSET],
                                         output_block_seed(index->name, number), LIST_POSITION);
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
    g_auto(Index) index;
    const ReadStatus status = index_open(&index, folder, name);
    return status == READ_OK ? stored_block_open_by(stored, &index, folder, block, position) : status;
}

ReadStatus stored_block_open_by(StoredBlock *stored, const Index *index, const char *folder, int32_t block,
                                int64_t position) {
    uint64_t entry[ENTRY_FIELDS];
    int32_t number = 0;
    ReadStatus status = find_entry(index, block, &number, entry);
    status = status == READ_OK ? read_extents(stored, index, number, entry) : status;
    if (status != READ_OK) {
        return status;
    }
    Path path;
    stored->descriptor = open(output_path(&path, folder, index->name, "data"), O_RDONLY | O_CLOEXEC);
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

ReadStatus stored_block_move(StoredBlock *stored, const Index *index, int32_t number, int32_t *block) {
    uint64_t entry[ENTRY_FIELDS];
    const ReadStatus status = index_read_entry(index, number, entry);
    if (status != READ_OK) {
        return status;
    }
    *block = number == STAMP_BLOCK ? STAMP_BLOCK : (int32_t)entry[ENTRY_BLOCK];
    return read_extents(stored, index, number, entry);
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
