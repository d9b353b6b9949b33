#include "tests/fuzz/samples.h"
#include "engine/base/files.h"
#include "engine/shuffle/output.h"
#include "engine/shuffle/store.h"

#include <math.h>

enum {
    ROWS = 6
};

// clang-format off
#define NOTHING {.kind = VALUE_NULL}
#define BOOL(value) {.kind = VALUE_BOOL, .boolean = (value)}
#define INT(value) {.kind = VALUE_INT, .integer = (value)}
#define REAL(value) {.kind = VALUE_DOUBLE, .real = (value)}
#define TEXT(value) {.kind = VALUE_STRING, .length = sizeof(value) - 1, .string = (value)}
#define EMPTY {.kind = VALUE_LIST}
#define LIST(...) {.kind = VALUE_LIST, .length = sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value), \
                   .items = (const Value[]){__VA_ARGS__}}
#define SCALAR(name) &(const Type){.kind = TYPE_##name}
#define NESTED(name, count, ...) &(const Type){TYPE_##name, (count), (const Type *const[]){__VA_ARGS__}}

static const struct {
    const Type *type;
    Value rows[ROWS];
} SAMPLES[SAMPLE_COLUMNS] = {
    {SCALAR(INT), {INT(7), INT(-7), INT(0), INT(INT64_MAX), INT(INT64_MIN), INT(300)}},
    {SCALAR(INT), {INT(3), INT(3), INT(1), INT(-1), INT(2), INT(65536)}},
    {SCALAR(INT), {INT(2), INT(-2), INT(0), INT(1), NOTHING, INT(5)}},
    {SCALAR(DOUBLE), {REAL(2.5), REAL(-0.0), REAL(1e300), REAL(NAN), NOTHING, REAL(-INFINITY)}},
    {SCALAR(STRING), {TEXT("a,b,,c"), TEXT(" Ünï,ΟΔΟΣ ß😀 "), TEXT(""), TEXT("-12"), NOTHING, TEXT("\xff\xc3,\0\xe2\x82")}},
    {SCALAR(STRING), {TEXT(","), TEXT("ï"), TEXT(""), TEXT("1.5e3"), TEXT("%_"), TEXT("a string longer than sixteen bytes")}},
    {SCALAR(BOOL), {BOOL(true), BOOL(false), NOTHING, BOOL(true), BOOL(false), BOOL(true)}},
    {NESTED(ARRAY, 1, SCALAR(INT)), {LIST(INT(3), INT(1)), LIST(NOTHING, INT(5)), EMPTY, NOTHING, LIST(INT(INT64_MAX)), EMPTY}},
    {NESTED(ARRAY, 1, SCALAR(STRING)), {LIST(TEXT("b"), TEXT("")), EMPTY, LIST(NOTHING), LIST(TEXT("é")), NOTHING, EMPTY}},
    {NESTED(TUPLE, 2, SCALAR(INT), SCALAR(STRING)), {LIST(INT(1), TEXT("x")), NOTHING, LIST(NOTHING, NOTHING)}},
    {NESTED(ARRAY, 1, NESTED(TUPLE, 2, SCALAR(BOOL), NESTED(ARRAY, 1, SCALAR(DOUBLE)))),
     {LIST(LIST(BOOL(true), LIST(REAL(1), NOTHING)), NOTHING), EMPTY}},
    {NESTED(ARRAY, 1, SCALAR(NULL)), {LIST(NOTHING, NOTHING), EMPTY}},
    {SCALAR(NULL), {NOTHING}},
};
// clang-format on

Column sample_column(Arena *arena, int32_t which) {
    return column_from_values(arena, SAMPLES[which].type, SAMPLES[which].rows, ROWS);
}

char *sample_output(const char *folder, int32_t which) {
    char *disk = store_disk_path(folder, 0, 0);
    g_assert(remove_tree(disk) && make_folder(disk, NULL));
    g_autoptr(Arena) arena = arena_new();
    const Batch batch = {sample_column(arena, 0), sample_column(arena, which)};
    Quota quota = {.limit = INT64_MAX};
    g_autoptr(OutputWriter) writer =
        output_writer_new(disk, output_of_task(FUZZED_WRITER), FUZZED_BLOCKS, &quota);
    // In turns, so that the first block has several extents.
    for (int32_t turn = 0; turn <= FUZZED_BLOCKS; turn++) {
        g_assert(output_writer_add(writer, turn % FUZZED_BLOCKS, &batch));
    }
    g_assert(output_writer_finish(writer) && output_writer_commit(writer));
    return disk;
}
