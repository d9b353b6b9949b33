// Normally batches are appended to the data file as they come, and each block notes where its bytes went.
// Finishing writes the index under a temporary name, and committing renames it.
//
// - A write fails, or would pass the quota: the call fails, and errno says why.
// - The task fails, is killed or may not commit: its files stay, but with no index no reader finds them.
#include "engine/shuffle/output.h"

#include <stdio.h>

typedef struct {
    int32_t number;
    int64_t size;
    ARENA_LIST(Extent) extents;
} Block;

struct OutputWriter {
    Arena *arena;
    Arena *scratch;
    const char *folder;
    OutputName name;
    ScratchFile data;
    Block stamp;
    GHashTable *by_number; // of the Blocks that were added to
    GPtrArray *blocks;     // the same; in order, once it is finished
    int32_t block_count;   // empty ones too
};

static const char UNCOMMITTED_INDEX[] = "index.tmp";

// Whatever the data file has gained since `offset` belongs to this block.
static void claim(OutputWriter *writer, Block *block, int64_t offset) {
    const int64_t length = scratch_file_size(&writer->data) - offset;
    Extent *last = block->extents.count ? &block->extents.items[block->extents.count - 1] : NULL;
    if (last && last->offset + last->length == offset) {
        last->length += length;
    } else if (length) {
        *ARENA_PUSH(writer->arena, block->extents) = (Extent){offset, length};
    }
}

static void add_stamp(OutputWriter *writer) {
    GString *out = writer->data.pending;
    const size_t begin = frame_begin(out);
    record_append(out, &(uint64_t){(uint64_t)writer->block_count}, 1);
    frame_end(out, begin, output_block_seed(writer->name, STAMP_BLOCK), 0);
    writer->stamp.size = (int64_t)out->len;
    claim(writer, &writer->stamp, 0);
}

OutputWriter *output_writer_new(const char *folder, OutputName name, int32_t blocks, Quota *quota) {
    Path path;
    ScratchFile data;
    if (!scratch_file_create(&data, output_path(&path, folder, name, "data"), quota)) {
        return NULL;
    }
    Arena *arena = arena_new();
    OutputWriter *writer = ARENA_NEW(arena, OutputWriter, 1);
    *writer = (OutputWriter){
        .arena = arena,
        .scratch = arena_new(),
        .folder = arena_strdup(arena, folder),
        .name = name,
        .data = data,
        .stamp = {.number = STAMP_BLOCK},
        .by_number = g_hash_table_new(NULL, NULL),
        .blocks = g_ptr_array_new(),
        .block_count = blocks,
    };
    add_stamp(writer);
    return writer;
}

void output_writer_free(OutputWriter *writer) {
    if (writer) {
        scratch_file_close(&writer->data);
        g_hash_table_unref(writer->by_number);
        g_ptr_array_unref(writer->blocks);
        arena_free(writer->scratch);
        arena_free(writer->arena);
    }
}

static Block *find_block(OutputWriter *writer, int32_t number) {
    Block *block = g_hash_table_lookup(writer->by_number, GINT_TO_POINTER(number));
    if (!block) {
        block = ARENA_NEW(writer->arena, Block, 1);
        block->number = number;
        g_hash_table_insert(writer->by_number, GINT_TO_POINTER(number), block);
        g_ptr_array_add(writer->blocks, block);
    }
    return block;
}

bool output_writer_add(OutputWriter *writer, int32_t block, const Batch *batch) {
    const int64_t offset = scratch_file_size(&writer->data);
    if (batch->key.count == 0) {
        return true;
    }
    Block *stored = find_block(writer, block);
    arena_reset(writer->scratch);
    if (!scratch_file_add_batch(&writer->data, writer->scratch, batch, output_block_seed(writer->name, block),
                                &stored->size)) {
        return false;
    }
    claim(writer, stored, offset);
    return true;
}

static size_t list_size(const Block *block) {
    return sizeof(Extent) * (size_t)block->extents.count;
}

static const Block *block_of_entry(const OutputWriter *writer, int32_t entry) {
    return entry == STAMP_BLOCK ? &writer->stamp : writer->blocks->pdata[entry];
}

static void append_entries(const OutputWriter *writer, GString *out) {
    const int32_t count = output_writer_filled_count(writer);
    uint64_t list_offset = (uint64_t)entry_offset(count);
    for (int32_t i = STAMP_BLOCK; i < count; i++) {
        const Block *block = block_of_entry(writer, i);
        uint64_t entry[ENTRY_FIELDS] = {[ENTRY_BYTES] = (uint64_t)block->size,
                                        [ENTRY_EXTENTS] = (uint64_t)block->extents.count,
                                        [ENTRY_OFFSET] = list_offset,
                                        [ENTRY_BLOCK] = (uint64_t)(i == STAMP_BLOCK ? count : block->number)};
        if (block->extents.count == 1) {
            entry[ENTRY_OFFSET] = (uint64_t)block->extents.items[0].offset;
        } else if (block->extents.count > 1) {
            list_offset += FRAME_HEADER_SIZE + list_size(block);
        }
        const size_t begin = frame_begin(out);
        record_append(out, entry, ENTRY_FIELDS);
        frame_end(out, begin, output_block_seed(writer->name, i), ENTRY_POSITION);
    }
}

static bool write_lists(const OutputWriter *writer, ScratchFile *index) {
    bool written = true;
    for (int32_t i = 0; written && i < output_writer_filled_count(writer); i++) {
        const Block *block = block_of_entry(writer, i);
        if (block->extents.count > 1) {
            const size_t begin = frame_begin(index->pending);
            g_string_append_len(index->pending, (const char *)block->extents.items, (gssize)list_size(block));
            frame_end(index->pending, begin, output_block_seed(writer->name, i), LIST_POSITION);
            written = scratch_file_drain(index);
        }
    }
    return written;
}

static int compare_blocks(const void *left, const void *right) {
    return (*(const Block *const *)left)->number - (*(const Block *const *)right)->number;
}

bool output_writer_finish(OutputWriter *writer) {
    g_ptr_array_sort(writer->blocks, compare_blocks);
    Path path;
    ScratchFile index;
    if (!scratch_file_flush(&writer->data) ||
        !scratch_file_create(&index, output_path(&path, writer->folder, writer->name, UNCOMMITTED_INDEX),
                             writer->data.quota)) {
        return false;
    }
    append_entries(writer, index.pending);
    const bool written = write_lists(writer, &index) && scratch_file_flush(&index);
    scratch_file_close(&index);
    return written;
}

bool output_writer_commit(const OutputWriter *writer) {
    Path from;
    Path to;
    return rename(output_path(&from, writer->folder, writer->name, UNCOMMITTED_INDEX),
                  output_path(&to, writer->folder, writer->name, "index")) == 0;
}

int32_t output_writer_filled_count(const OutputWriter *writer) {
    return (int32_t)writer->blocks->len;
}

int32_t output_writer_filled_block(const OutputWriter *writer, int32_t index) {
    return block_of_entry(writer, index)->number;
}

int64_t output_writer_size(const OutputWriter *writer) {
    return scratch_file_size(&writer->data) - writer->stamp.size;
}

ScratchFile *output_writer_data_file(OutputWriter *writer) {
    return &writer->data;
}
