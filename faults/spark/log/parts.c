#include "faults/spark/log/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <unzip.h>

static void clear_part(void *item) {
    LogPart *part = item;
    g_free(part->path);
    g_clear_pointer(&part->archive, log_archive_release);
}

GArray *log_parts_new(void) {
    GArray *parts = g_array_new(false, false, sizeof(LogPart));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

static ssize_t read_file(void *file, void *into, size_t room) {
    return TEMP_FAILURE_RETRY(read(*(const int *)file, into, room));
}

static DecodeResult decode_file(const LogPart *part, ByteStreams streams) {
    int file = open(part->path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return DECODE_DAMAGED;
    }
    streams.read = read_file;
    streams.source = &file;
    const DecodeResult result = decode_stream(&streams);
    close(file);
    return result;
}

static ssize_t read_zip_entry(void *zip, void *into, size_t room) {
    return unzReadCurrentFile(zip, into, room);
}

// Each reader opens the zip for itself, so that several threads can read one.
static DecodeResult decode_zip_entry(const LogPart *part, ByteStreams streams) {
    unzFile zip = unzOpen64(part->archive->zip_path);
    const unz64_file_pos position = {part->offset, part->extent};
    DecodeResult result = DECODE_DAMAGED;
    if (unzGoToFilePos64(zip, &position) == UNZ_OK && unzOpenCurrentFile(zip) == UNZ_OK) {
        streams.read = read_zip_entry;
        streams.source = zip;
        result = decode_stream(&streams);
        result = unzCloseCurrentFile(zip) == UNZ_OK ? result : DECODE_DAMAGED;
    }
    unzClose(zip);
    return result;
}

// A tar that ends before its entry does has been cut off, and that is a failure to read.
static ssize_t read_tar_entry(void *source, void *into, size_t room) {
    LogPart *rest = source;
    if (rest->extent == 0) {
        return 0;
    }
    const ssize_t got =
        TEMP_FAILURE_RETRY(pread(rest->archive->tar, into, MIN(room, rest->extent), (off_t)rest->offset));
    rest->offset += MAX(got, 0);
    rest->extent -= MAX(got, 0);
    return got > 0 ? got : -1;
}

DecodeResult log_part_decode(const LogPart *part, ByteStreams streams) {
    if (!part->archive) {
        return decode_file(part, streams);
    }
    if (part->archive->zip_path) {
        return decode_zip_entry(part, streams);
    }
    LogPart rest = *part;
    streams.read = read_tar_entry;
    streams.source = &rest;
    return decode_stream(&streams);
}

static bool write_peek(void *sink, const char *bytes, size_t length) {
    Peek *peek = sink;
    length = MIN(length, PEEK_BYTES - peek->length);
    memcpy(peek->bytes + peek->length, bytes, length);
    peek->length += length;
    return peek->length < PEEK_BYTES;
}

void log_part_peek(const LogPart *part, Peek *peek) {
    peek->length = 0;
    peek->result = log_part_decode(part, (ByteStreams){.write = write_peek, .sink = peek});
    peek->bytes[peek->length] = '\0';
}
