// Serves the map outputs and cache blocks under a scratch folder, from the caller's loop.
#pragma once

#include "engine/base/error.h"

#include <uv.h>

typedef struct BlockServer BlockServer;

// Takes over a listening socket. The driver makes it, so a fetch can connect before the server is up.
BlockServer *block_server_start(uv_loop_t *loop, int listener, const char *folder, GError **error);

// Closes its handles; it is freed once the loop has run them down.
void block_server_stop(BlockServer *server);
