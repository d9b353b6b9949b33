// The files that a run left, as tables. Their names and number differ between right runs, so one table stands
// for all files of one kind in one folder.
#pragma once

#include "scenarios/runner/spark/verify/backup.h"
#include "scenarios/runner/spark/verify/table.h"

typedef struct {
    const GPtrArray *changed; // where to look
    GHashTable *outputs;      // files and folders whose contents count
    GHashTable *by_spark; // folders of Spark's writers, whose rows have been seen: here they are only counted
} WrittenPaths;

bool written_read(Arena *arena, WrittenPaths paths, Tables *tables, GError **error);

// With the working folder left out, if it is in there.
const char *short_path(Arena *arena, const char *path);
