// A block of 64 MiB is read, and one of a byte more counts as damage.
#include "faults/spark/log/codecs.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <xxhash.h>

enum {
    LIMIT = 64 * 1024 * 1024
};

typedef struct {
    const GString *packed;
    size_t taken, decoded;
} Pipe;

static ssize_t give(void *source, void *into, size_t room) {
    Pipe *pipe = source;
    const size_t length = MIN(room, pipe->packed->len - pipe->taken);
    memcpy(into, pipe->packed->str + pipe->taken, length);
    pipe->taken += length;
    return (ssize_t)length;
}

static bool count(void *sink, const char *bytes G_GNUC_UNUSED, size_t length) {
    ((Pipe *)sink)->decoded += length;
    return true;
}

static void append_number(GString *out, uint32_t number) {
    g_string_append_len(out, (const char *)&number, sizeof number);
}

static GString *in_snappy(const char *text, size_t length) {
    size_t size = snappy_max_compressed_length(length);
    g_autofree char *packed = g_malloc(size);
    cr_assert_eq(snappy_compress(text, length, packed, &size), SNAPPY_OK);
    GString *out = g_string_new_len("\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16);
    append_number(out, GUINT32_TO_BE(size));
    return g_string_append_len(out, packed, (gssize)size);
}

static GString *in_lz4(const char *text, size_t length) {
    g_autofree char *packed = g_malloc(length);
    const int size = LZ4_compress_default(text, packed, (int)length, (int)length);
    GString *out = g_string_new("LZ4Block\x2f");
    append_number(out, GUINT32_TO_LE(size));
    append_number(out, GUINT32_TO_LE(length));
    append_number(out, GUINT32_TO_LE(XXH32(text, length, 0x9747b28cU) & 0x0fffffffU));
    return g_string_append_len(out, packed, size);
}

Test(audit_block_limit, holds_to_the_byte) {
    g_autofree char *zeros = g_malloc0(LIMIT + 1);
    for (int form = 0; form < 4; form++) {
        const size_t length = LIMIT + form % 2;
        g_autoptr(GString) packed = (form < 2 ? in_snappy : in_lz4)(zeros, length);
        Pipe pipe = {.packed = packed};
        const DecodeResult result = decode_stream(&(ByteStreams){give, &pipe, count, &pipe});
        cr_expect_eq(result, length > LIMIT ? DECODE_DAMAGED : DECODE_WHOLE, "form %d", form);
        cr_expect_eq(pipe.decoded, length > LIMIT ? 0 : length, "form %d", form);
    }
}
