#include "engine/base/utf8.h"
#include "engine/task/source/foreign.h"
#include "engine/task/source/lines.h"
#include "scenarios/runner/load/globs.h"
#include "tests/fuzz/targets.h"

enum {
    MOST_TEXT_BYTES = 4 * 1024 * 1024, // a few packed bytes may stand for gigabytes
    MOST_GLOB_BYTES = 64,
};

// Adds up the lines of a range and their bytes, in `size`.
static bool measure(const InputFile *file, int64_t start, int64_t end, size_t *size, GError **error) {
    LineReader *reader = line_reader_open(file, start, end, error);
    g_autofree Text *lines = g_new(Text, BATCH_ROWS);
    int64_t count = 1;
    bool read = reader != NULL;
    while (read && count > 0 && *size < MOST_TEXT_BYTES) {
        read = line_reader_next(reader, lines, &count, error);
        for (int64_t i = 0; read && i < count; i++) {
            g_assert(!memchr(lines[i].bytes, '\n', lines[i].length));
            g_assert(utf8_is_valid(lines[i].bytes, lines[i].length));
            *size += lines[i].length + 1;
        }
    }
    line_reader_free(reader);
    return read;
}

static void try_as_glob(FuzzInput input) {
    g_autofree char *glob = g_strndup(input.bytes, MIN(input.size, MOST_GLOB_BYTES));
    g_auto(GStrv) paths = glob_split_paths(glob);
    g_autofree char *joined = g_strjoinv(",", paths);
    g_assert_cmpstr(joined, ==, glob);
    g_strfreev(glob_expand_braces(glob, EXPAND_ACROSS_FOLDERS));
    g_strfreev(glob_expand_braces(glob, EXPAND_ALL));
}

// Where the file is cut must not show in its lines.
bool fuzz_text_file(FuzzInput input, GError **error) {
    static const char *const NAMES[] = {"a", "a.gz", "a.deflate", "a.bz2", "a.zst", "a.snappy", "a.lz4"};
    const char *name = NAMES[input_take_byte(&input) % G_N_ELEMENTS(NAMES)];
    try_as_glob(input);
    g_autofree char *path = input_save(input, name);
    g_autofree char *format = text_file_foreign_format(path);
    if (format || input.size < 2) {
        return !format || fail_input(error, "the input is %s", format);
    }
    const InputFile file = {.path = path, .size = (int64_t)input.size};
    size_t whole = 0;
    size_t halves = 0;
    if (!measure(&file, 0, file.size, &whole, error)) {
        return false;
    }
    g_assert(measure(&file, 0, file.size / 2, &halves, NULL) &&
             measure(&file, file.size / 2, file.size, &halves, NULL) && halves == whole);
    return true;
}
