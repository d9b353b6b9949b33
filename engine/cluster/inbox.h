// Reads a stream of msgpack messages from a libuv pipe.
#pragma once

#include "engine/base/error.h"
#include "engine/base/packed_scan.h"

#include <msgpack.h>
#include <uv.h>

enum {
    MAX_MESSAGE_BYTES = 256 * 1024 * 1024
};

typedef struct Inbox Inbox;
struct Inbox {
    uv_pipe_t pipe;
    msgpack_unpacker unpacker;
    PackedScan next_message;
    bool (*on_message)(Inbox *inbox, const msgpack_object *message, GError **error);
    // Called once, and nothing is read after it. `error` is NULL if the other end simply closed.
    void (*on_end)(Inbox *inbox, const GError *error);
    void *owner;
};

// Before `inbox_start`, the pipe has to be opened or given to uv_spawn.
void inbox_init(Inbox *inbox, uv_loop_t *loop);
void inbox_start(Inbox *inbox);
void inbox_close(Inbox *inbox);
