// Starts restage's own processes, under valgrind if asked, so that none can outlive its parent.
#pragma once

#include "engine/base/error.h"

#include <uv.h>

typedef struct {
    const char *program; // the restage command
    const char *logs;    // the folder for NAME.stderr and NAME.valgrind
    bool memcheck;
} Spawner;

typedef struct {
    const char *name;
    const char *const *arguments; // the subcommand first; the parent's process id is put after it
    const char *folder;           // to run in, or NULL
    bool own_group;
    uv_stdio_container_t input, third, fourth; // descriptors 0, 3 and 4
    uv_exit_cb on_exit;
} Spawn;

// If it fails, the handle is already closing, and has to stay in place until the loop has run.
bool spawn_process(const Spawner *spawner, const Spawn *spawn, uv_loop_t *loop, uv_process_t *process,
                   GError **error);

// In the new process: arranges a SIGKILL for when the parent ends, which works on a stopped process too.
bool die_with_parent(const char *parent_id, GError **error);

// "exit status 3" or "signal 11 (Segmentation fault)", followed by the end of the process's standard error.
char *describe_exit(const Spawner *spawner, const char *name, int64_t status, int signal);
