// The files of a saveAsTextFile.
#pragma once

#include "engine/task/task.h"

// Moves the parts into a folder, which appears whole or not at all. Returns its path.
char *save_publish(const TaskSettings *settings, int32_t job, const TaskId *parts, int32_t count,
                   GError **error);
char *save_part_path(const char *folder, int32_t partition);

// A line as a record, so that it compares as one. With `doubles`, key and value are lists in which whatever
// reads as a double is one. It borrows the line.
Value saved_line_to_record(Arena *arena, const char *line, size_t length, bool doubles);
