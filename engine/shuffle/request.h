// What is asked of a block server. Requests may be sent ahead, and are answered in order. A fetch gets a
// reply record, then the bytes of the block from `position` on. A put is followed by the `position` bytes of
// a whole file, and gets a reply record once they are stored.
#pragma once

#include "engine/shuffle/layout.h"

typedef enum {
    SPOIL_NOTHING,
    SPOIL_DROP,     // closes the connection without a reply
    SPOIL_CORRUPT,  // flips a byte of the first frame
    SPOIL_TRUNCATE, // closes the connection half way
} Spoil;

typedef enum {
    VERB_FETCH,
    VERB_PUT_DATA,
    VERB_PUT_INDEX,

    VERB_COUNT
} Verb;

typedef struct {
    int32_t executor; // whose disk
    int32_t incarnation;
    OutputName name;
    int32_t block;
    int64_t position;
    Spoil spoil;
    Verb verb;
} BlockRequest;

enum {
    REQUEST_FIELDS = 11
};

typedef enum {
    REPLY_STATUS,
    REPLY_BLOCK_SIZE,
    REPLY_FIELDS
} ReplyField;

// Of the file that a put brings.
static inline const char *verb_extension(Verb verb) {
    return verb == VERB_PUT_DATA ? "data" : "index";
}

void block_request_append(GString *out, const BlockRequest *request);
bool block_request_parse(const char *bytes, BlockRequest *request);
