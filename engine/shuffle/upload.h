// A file that a block server is being sent.
#pragma once

#include "engine/shuffle/request.h"

#include <stdio.h>

// All zeros is none.
typedef struct {
    char *path; // that it will have; NULL unless one is under way
    FILE *file; // NULL if it cannot be written, and its bytes are thrown away
    int64_t left;
} Upload;

void upload_start(Upload *upload, const char *disk, const BlockRequest *request);
// Returns how many of the bytes belong to it.
size_t upload_take(Upload *upload, const char *bytes, size_t length);
// Puts the file in place if it is whole, and says whether it did. Does nothing if none is under way.
bool upload_end(Upload *upload);
