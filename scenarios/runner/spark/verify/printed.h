// What a program printed, in a form that can be compared between runs.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

typedef enum {
    PRINTED_BY_CHECK,       // every line counts, as often as it comes
    PRINTED_BY_APPLICATION, // times, logging, repeats and the order of a line's words do not count
} PrintedBy;

typedef struct {
    const char *text;
    const char *key;   // its words; numbers are rounded
    const char *shape; // the same for lines that differ only in their values
    int32_t count;
} PrintedLine;

typedef struct {
    PrintedBy by;
    ARENA_LIST(PrintedLine) lines; // sorted by key
    uint64_t digest;               // 0, unless there are too many lines to keep: then it stands for them all
} Printed;

bool printed_read(Arena *arena, const char *path, PrintedBy by, Printed *printed, GError **error);

typedef struct {
    const char *text; // NULL if it differs only in what differs between two right runs
    bool is_murky;    // it does differ in that
} PrintedDifference;

// The order of lines never counts. `other` is from a second run without faults, or NULL.
PrintedDifference printed_compare(Arena *arena, const Printed *right, const Printed *other,
                                  const Printed *faulted);
