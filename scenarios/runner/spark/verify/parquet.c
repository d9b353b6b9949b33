// The footer is a struct in Thrift's compact protocol, and the number of rows is its third field.
#include "scenarios/runner/spark/verify/parquet.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef enum {
    THRIFT_STOP = 0,
    THRIFT_TRUE = 1,
    THRIFT_FALSE = 2,
    THRIFT_BYTE = 3,
    THRIFT_I16 = 4,
    THRIFT_I32 = 5,
    THRIFT_I64 = 6,
    THRIFT_BINARY = 8,
    THRIFT_LIST = 9,
    THRIFT_STRUCT = 12,
} ThriftType;

enum {
    ROW_COUNT_FIELD = 3,
    DEEPEST = 16,
    LONG_LIST = 15,
};

static uint64_t read_varint(FILE *file) {
    uint64_t value = 0;
    for (int shift = 0, byte = 0x80; byte >= 0x80 && shift < 64; shift += 7) {
        byte = getc(file);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

static bool skip(FILE *file, int type, int depth);

// Stops at the value of the field `wanted`, or after the end if that is 0.
static bool skip_fields(FILE *file, int64_t wanted, int depth) {
    int64_t field = 0;
    for (int header; (header = getc(file)) != THRIFT_STOP;) {
        field = header > 0xf ? field + (header >> 4) : (int16_t)(read_varint(file) >> 1);
        if (header != EOF && wanted != 0 && field == wanted) {
            return (header & 0xf) == THRIFT_I64;
        }
        if (header == EOF || !skip(file, header & 0xf, depth + 1)) {
            return false;
        }
    }
    return wanted == 0;
}

static bool skip_list(FILE *file, int depth) {
    const int header = getc(file);
    bool skipped =
        header != EOF && (header & 0xf) == THRIFT_STRUCT; // the schema's are the only lists on the way
    for (uint64_t left = header >> 4 == LONG_LIST ? read_varint(file) : (uint64_t)header >> 4;
         skipped && left > 0; left--) {
        skipped = skip(file, THRIFT_STRUCT, depth + 1);
    }
    return skipped;
}

static bool skip(FILE *file, int type, int depth) {
    switch (depth > DEEPEST ? THRIFT_STOP : type) {
    case THRIFT_TRUE:
    case THRIFT_FALSE:
        return true;
    case THRIFT_BYTE:
        return getc(file) != EOF;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64:
        read_varint(file);
        return true;
    case THRIFT_BINARY:
        return fseek(file, (long)(read_varint(file) & INT32_MAX), SEEK_CUR) == 0;
    case THRIFT_LIST:
        return skip_list(file, depth);
    case THRIFT_STRUCT:
        return skip_fields(file, 0, depth);
    default:
        return false;
    }
}

int64_t parquet_row_count(FILE *file) {
    struct {
        uint32_t footer_length;
        char magic[4];
    } tail;
    const bool found =
        fseek(file, -(long)sizeof tail, SEEK_END) == 0 && fread(&tail, sizeof tail, 1, file) == 1 &&
        memcmp(tail.magic, "PAR1", sizeof tail.magic) == 0 &&
        fseek(file, -(long)(sizeof tail + GUINT32_FROM_LE(tail.footer_length)), SEEK_END) == 0 &&
        skip_fields(file, ROW_COUNT_FIELD, 0);
    return found ? (int64_t)(read_varint(file) >> 1 & UINT32_MAX) : -1;
}
