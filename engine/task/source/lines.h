// The lines that start within a range of a file's bytes. As in Hadoop, a line ends at LF, CRLF or CR, a UTF-8
// byte order mark is dropped, what is not UTF-8 becomes U+FFFD, and a compressed file is not cut: the range
// with its first byte has all its lines.
#pragma once

#include "engine/data/column.h"
#include "engine/plan/spec.h"

typedef struct LineReader LineReader;

LineReader *line_reader_open(const InputFile *file, int64_t start, int64_t end, GError **error);
void line_reader_free(LineReader *reader);

// Up to BATCH_ROWS lines, which last until the next call. None is the end.
bool line_reader_next(LineReader *reader, Text *lines, int64_t *count, GError **error);
