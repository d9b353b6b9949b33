// Sends a committed output to another process, which stores it on a disk of its own.
#pragma once

#include "engine/shuffle/layout.h"

// Whose disk something is on.
typedef struct {
    int32_t executor;
    int32_t incarnation;
} Address;

typedef struct {
    OutputName name;
    Address from, to;
} Transfer;

// Blocks until the server at `socket` has it whole. READ_DISCONNECTED means that the server is out of reach;
// any other failure is the machine's.
ReadStatus output_push(const char *folder, const Transfer *transfer, const char *socket);
