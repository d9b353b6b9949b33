// The one way to start a child process and to end it. To run a program and wait for it, see run.h.
#pragma once

#include "engine/base/error.h"
#include "engine/process/capture.h"

enum {
    PROCESS_STREAMS = 6
};

typedef enum {
    STREAM_NONE = 0,   // /dev/null for the three standard streams, and otherwise closed
    STREAM_DESCRIPTOR, // a copy of one of ours; a negative or closed one counts as none
    STREAM_SOCKET,     // connected to an initialised uv_pipe_t, which the caller closes
    STREAM_CAPTURE,    // a pipe, read until the process has ended
} StreamKind;

typedef struct {
    StreamKind kind;
    union {
        int descriptor;
        uv_pipe_t *socket;
        Capture *capture;
    };
} ProcessStream;

// Which descendants end with a process. They are reaped too if interrupts_defer has been called.
typedef enum {
    TREE_NONE = 0, // it stays in our process group, and is part of our own tree
    TREE_GROUP,    // those that stay in its process group
    TREE_SESSION,  // also those that start groups of their own, as PySpark's workers do; searches /proc
} ProcessTree;

typedef struct {
    const char *const *argv;        // the program is looked for on PATH
    const char *const *environment; // NULL: ours
    const char *folder;             // NULL: ours
    ProcessTree tree;
    ProcessStream streams[PROCESS_STREAMS]; // by descriptor; it inherits no others
} ProcessOptions;

typedef struct {
    int status;        // 0 if a signal ended it
    int signal;        // 0 if it exited
    bool left_orphans; // descendants outlived it, and were reaped
} ProcessExit;

typedef struct Process Process;
struct Process {
    // Set these two before the start. Without `on_exit` nothing watches the process, and its descendants may
    // carry on in its place until process_end.
    void (*on_exit)(Process *process);
    void *owner;

    bool running;     // started, and not yet reaped
    ProcessExit exit; // once it no longer runs

    pid_t id;
    ProcessTree tree;
    uv_signal_t child_signal;
    Capture *captures[PROCESS_STREAMS];
};

// The child is killed if the calling thread ends, even while stopped. A missing program is a
// G_SPAWN_ERROR_NOENT. After a failure or an end, `process` stays in place until the loop has run.
bool process_start(Process *process, uv_loop_t *loop, const ProcessOptions *options, GError **error);

// These do nothing to a process that has been reaped, whose id may be another's by now.
void process_signal(const Process *process, int number);
// SIGSTOP, which has taken effect when this returns.
void process_suspend(const Process *process);
// Kills and reaps it and its tree, finishes its captures, and calls `on_exit`.
void process_end(Process *process);

static inline ProcessStream stream_descriptor(int descriptor) {
    return (ProcessStream){.kind = STREAM_DESCRIPTOR, .descriptor = descriptor};
}

static inline ProcessStream stream_socket(uv_pipe_t *socket) {
    return (ProcessStream){.kind = STREAM_SOCKET, .socket = socket};
}

static inline ProcessStream stream_capture(Capture *capture) {
    return (ProcessStream){.kind = STREAM_CAPTURE, .capture = capture};
}
