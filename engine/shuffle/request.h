// What a fetcher asks of a block server. Requests may be sent ahead, and are answered in order: a reply
// record, then the bytes of the block from `position` on.
#pragma once

#include "engine/shuffle/layout.h"

typedef enum {
    SPOIL_NOTHING,
    SPOIL_DROP,     // closes the connection without a reply
    SPOIL_CORRUPT,  // flips a byte of the first frame
    SPOIL_TRUNCATE, // closes the connection half way
} Spoil;

typedef struct {
    int32_t executor; // whose disk
    int32_t incarnation;
    OutputName name;
    int32_t block;
    int64_t position;
    Spoil spoil;
} BlockRequest;

enum {
    REQUEST_FIELDS = 10
};

typedef enum {
    REPLY_STATUS,
    REPLY_BLOCK_SIZE,
    REPLY_FIELDS
} ReplyField;

void block_request_append(GString *out, const BlockRequest *request);
bool block_request_parse(const char *bytes, BlockRequest *request);
