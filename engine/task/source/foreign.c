// Normally the start of the file is read, through its codec if it has one, and held against the formats that
// people mistake for text, and then against what any binary data looks like.
//
// - It cannot be read, or is damaged: it passes here, and the task that reads it fails, as in Spark.
#include "engine/task/source/foreign.h"

#include "engine/task/source/unpack.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096,
    LEAST_SIGNS = 4, // of binary data: fewer are stray bytes
};

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const struct {
    size_t offset;
    const char *magic;
    size_t length;
    const char *name;
    const char *extension; // under which it could be read
} FORMATS[] = {
    {0, MAGIC("\xFF\xFE\0\0"), "UTF-32", NULL},
    {0, MAGIC("\0\0\xFE\xFF"), "UTF-32", NULL},
    {0, MAGIC("\xFF\xFE"), "UTF-16", NULL},
    {0, MAGIC("\xFE\xFF"), "UTF-16", NULL},
    {0, MAGIC("\x1F\x8B"), "gzip", NULL},
    {0, MAGIC("\x78\x9C"), "zlib data", ".deflate"},
    {4, MAGIC("1AY&SY"), "bzip2", ".bz2"},
    {4, MAGIC("\x17\x72\x45\x38\x50\x90"), "bzip2", ".bz2"},
    {0, MAGIC("\x28\xB5\x2F\xFD"), "zstd", ".zst"},
    {0, MAGIC("\x04\x22\x4D\x18"), "LZ4 in the lz4 command's frames, not Hadoop's", NULL},
    {0, MAGIC("\x02\x21\x4C\x18"), "LZ4 in the lz4 command's frames, not Hadoop's", NULL},
    {0, MAGIC("LZ4Block"), "LZ4 in lz4-java's blocks, not Hadoop's", NULL},
    {0, MAGIC("\x82SNAPPY"), "Snappy in snappy-java's stream, not Hadoop's", NULL},
    {4, MAGIC("sNaPpY"), "Snappy in its own frames, not Hadoop's", NULL},
    {0, MAGIC("\x89LZO"), "LZO", NULL},
    {0, MAGIC("\x1F\x9D"), "the output of compress", NULL},
    {0, MAGIC("\3757zXZ"), "xz", NULL},
    {0, MAGIC("7z\xBC\xAF"), "7-Zip", NULL},
    {0, MAGIC("PK\x03\x04"), "zip", NULL},
    {257, MAGIC("ustar\0"), "a tar archive", NULL},
    {257, MAGIC("ustar  \0"), "a tar archive", NULL},
    {0, MAGIC("PAR1\x15"), "Parquet", NULL},
    {0, MAGIC("Obj\x01\x02"), "Avro", NULL},
    {0, MAGIC("Obj\x01\x04"), "Avro", NULL},
    {0, MAGIC("SEQ\x06"), "a Hadoop SequenceFile", NULL},
    {0, MAGIC("SQLite format 3\0"), "an SQLite database", NULL},
};

// Latin letters in UTF-16 or UTF-32 have a NUL beside each. A crash leaves NULs in a log too, but in one run.
static bool has_wide_characters(const char *head, size_t length) {
    size_t runs = 0;
    for (size_t at = 0; at < length; at++) {
        runs += head[at] == 0 && (at == 0 || head[at - 1] != 0);
    }
    return runs >= 2 && runs >= length / 4 && length % 2 == 0;
}

// Text may have control bytes, as Hive's delimiters, or be in another encoding; binary data is both at once.
// Hadoop's blocks start with two lengths, and a short one may have nothing else but text.
static bool is_binary(const char *head, size_t length) {
    if (length > 8 && !head[0] && !head[4] && (head[2] || head[3]) && (head[6] || head[7])) {
        return true;
    }
    size_t controls = 0;
    size_t strays = 0;
    for (size_t at = 0; at < length; at++) {
        const unsigned char byte = (unsigned char)head[at];
        controls += byte < '\t' || (byte > '\r' && byte < '\033');
    }
    for (const char *at = head; !g_utf8_validate_len(at, (size_t)(head + length - at), &at); at++) {
        strays += *at != 0;
    }
    return controls >= MAX(length / 32, LEAST_SIGNS) && strays >= MAX(length / 128, LEAST_SIGNS);
}

static char *describe(const char *head, size_t length, bool unpacked) {
    const char *once_unpacked = unpacked ? " once unpacked" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (length >= FORMATS[i].offset + FORMATS[i].length &&
            memcmp(head + FORMATS[i].offset, FORMATS[i].magic, FORMATS[i].length) == 0) {
            return FORMATS[i].extension && !unpacked ? g_strdup_printf("%s, but its name does not end in %s",
                                                                       FORMATS[i].name, FORMATS[i].extension)
                                                     : g_strconcat(FORMATS[i].name, once_unpacked, NULL);
        }
    }
    if (has_wide_characters(head, length)) {
        return g_strconcat("UTF-16, UTF-32 or binary data", once_unpacked, NULL);
    }
    return is_binary(head, length) ? g_strconcat("binary data", once_unpacked, NULL) : NULL;
}

// Browsers unpack a download and keep its name, so plain text may be named .gz. What a failed copy leaves is
// not plain text: zeros, or the first byte alone.
static bool is_spoilt_gzip(const char *path, const char *head, size_t length) {
    const char *extension = strrchr(path, '.');
    return extension && g_ascii_strcasecmp(extension, ".gz") == 0 &&
           (*head == '\x1F' || memchr(head, 0, length));
}

char *text_file_foreign_format(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    char head[HEAD_BYTES];
    const TextCodec *codec = text_codec_of(path, descriptor);
    g_autoptr(Unpacker) unpacker = codec ? unpacker_new(codec, descriptor) : NULL;
    const ssize_t length =
        unpacker ? unpacker_read(unpacker, head, sizeof head, NULL) : read(descriptor, head, sizeof head);
    close(descriptor);
    char *format = length > 0 ? describe(head, (size_t)length, codec != NULL) : NULL;
    if (length <= 0 || format || codec) {
        return format;
    }
    const char *claimed = text_codec_claimed(path);
    if (claimed) {
        return g_strdup_printf("not the %s data that its name says", claimed);
    }
    if (is_spoilt_gzip(path, head, (size_t)length)) {
        return g_strdup("neither text nor the gzip data that its name says");
    }
    return NULL;
}
