#pragma once

#include "engine/base/error.h"

#include <stdio.h>

// Deletes a file or folder that restage made, following no links. A missing one counts as deleted.
bool remove_tree(const char *path);

// Closes it, and fails if that or any write to it did.
bool close_written_file(FILE *file, const char *path, GError **error);

// For a report, at a path that the user gave: it writes in place, so that may be a pipe or a device.
bool write_file(const char *path, const void *bytes, size_t length, GError **error);

// Creates a file that must not exist yet.
bool write_new_file(const char *path, const void *bytes, size_t length, GError **error);

// Creates a private folder that must not exist yet.
bool make_folder(const char *path, GError **error);

bool copy_to_new_file(const char *source, const char *target, GError **error);

// Whether both exist, and are one file under any name.
bool is_same_file(const char *a, const char *b);
