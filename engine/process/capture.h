// Collects what a child process writes to a pipe. Set the first three fields, and give it to process_start.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <uv.h>

typedef struct {
    GString *text; // the caller's; it may be shortened between turns of the loop
    size_t tail;   // keep only this many of the last bytes; 0: all
    FILE *shown;   // also gets every byte as it comes, or NULL

    bool open; // more may come
    uv_pipe_t pipe;
} Capture;

// Takes over the reading end of a pipe.
void capture_start(Capture *capture, uv_loop_t *loop, int descriptor);

// Reads no more until capture_finish, so the writer waits once the pipe is full.
void capture_pause(Capture *capture);

// Takes what the pipe holds now, and closes it. The capture stays in place until the loop has run.
void capture_finish(Capture *capture);
