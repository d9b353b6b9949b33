// Serves a running application, which asks before it changes any local file, so that the change can be
// undone.
//
// A request is a connection to the socket, a letter, an absolute path and a zero byte. The answer is any one
// byte once the path is in the backup, or none if it could not be put there.
//
//   M  a folder is about to be made, unless it is there
//   K  the path is about to change
//   W  the same, by the application's own code, so the file is one of its outputs
#pragma once

#include "scenarios/runner/spark/verify/backup.h"

typedef struct Keeper Keeper;

// The socket goes in `folder`, which must be private; paths in there are not kept. Until the keeper has
// stopped, its thread alone may use the backup and `written`, a set to which it adds the resolved path of
// each W.
Keeper *keeper_start(const char *folder, Backup *backup, GHashTable *written, GError **error);

// Short enough for a socket's address, however long the folder's path is.
const char *keeper_address(const Keeper *keeper);

// Frees it. Fails if any request did.
bool keeper_stop(Keeper *keeper, GError **error);
