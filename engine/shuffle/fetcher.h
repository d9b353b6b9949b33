// Reads a list of blocks in order, each from its own disk or from a block server, asking ahead for the next
// ones. Only frames whose checksum held are handed out, and a retry picks up after the last of them, so a bad
// try neither leaks records nor repeats them.
#pragma once

#include "engine/shuffle/request.h"

typedef struct {
    BlockRequest request; // one whose writer's attempt is NONE is not to be found, and is not tried
    const char *folder;   // where it is read by path, or NULL
    const char *socket;   // otherwise, its server; the same server is the same pointer
    bool armed;
} WantedBlock;

// Called before each try at an armed block, when no request is under way. It may set the request's `spoil`.
// Anything but READ_OK fails the try untried; `give_up` ends the fetch.
typedef ReadStatus (*BeforeTry)(void *context, BlockRequest *request, bool *give_up);

typedef struct Fetcher Fetcher;

// It borrows the list, and keeps its progress there.
Fetcher *fetcher_new(WantedBlock *blocks, int32_t count, int32_t retries, BeforeTry before_try,
                     void *context);
void fetcher_free(Fetcher *fetcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fetcher, fetcher_free)

// The payload lasts until the next call, and is NULL after the last block. A failure is that of the last try.
ReadStatus fetcher_next(Fetcher *fetcher, const char **payload);
size_t fetcher_payload_length(const Fetcher *fetcher);

// The block of the last payload; or after a failure, the one that ran out of tries. All before it were read.
const WantedBlock *fetcher_current(const Fetcher *fetcher);
