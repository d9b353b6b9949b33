// Copies of files and folders as they were at some moment, from which they can be put back.
#pragma once

#include "engine/base/error.h"

typedef struct Backup Backup;

// The copies go into a new folder under `parent`, beside a list of where each belongs.
Backup *backup_new(const char *parent, GError **error);

// Deletes the copies.
void backup_free(Backup *backup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backup, backup_free)

// Frees it and leaves the copies. Returns their folder.
char *backup_abandon(Backup *backup);

// Records what is at an absolute path, or that nothing is, unless it lies within something recorded before.
bool backup_keep(Backup *backup, const char *path, GError **error);

// The recorded paths, with no links in them, oldest first.
const GPtrArray *backup_paths(const Backup *backup);

// Makes each recorded path what it was. A file that has not changed is not touched.
bool backup_restore(const Backup *backup, GError **error);

// An absolute path with the links resolved in as much of it as exists.
char *resolved_path(const char *path);

// Whether `path` is `folder` or lies under it.
bool path_is_within(const char *path, const char *folder);
