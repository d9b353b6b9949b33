// Starts restage's own processes, with their logs, and under valgrind if asked.
#pragma once

#include "engine/process/run.h"

typedef struct {
    const char *program; // the restage command
    const char *logs;    // the folder for NAME.stderr and NAME.valgrind
    bool memcheck;
    bool may_fork; // this process is that command, and under valgrind if `memcheck` is set
} Spawner;

// If not, the next process is the restage command, and knows only what its arguments say.
bool spawner_forks(const Spawner *spawner);

typedef struct {
    const char *name;
    const char *const *arguments; // the subcommand first; the parent's process id is put after it
    const char *folder;           // to run in, or NULL
    ProcessTree tree;
    ProcessStream input, third, fourth; // descriptors 0, 3 and 4

    // What the subcommand does, for a copy of this process to call. See ProcessOptions.
    bool (*function)(const int *streams, void *context, GError **error);
    void *context;
    bool keeps_descriptors;
} Spawn;

// As process_start and process_run.
bool spawn_start(const Spawner *spawner, const Spawn *spawn, uv_loop_t *loop, Process *process,
                 GError **error);
bool spawn_run(const Spawner *spawner, const Spawn *spawn, ProcessLimits limits, ProcessResult *result,
               GError **error);

// After a process that spawn_start began has ended.
void spawn_finish(const Spawner *spawner, const char *name, ProcessExit exit);

// In a new program: arranges a SIGKILL for when the parent ends, which works on a stopped process too.
bool die_with_parent(const char *parent_id, GError **error);

// "exit status 3" or "signal 11 (Segmentation fault)", followed by the end of the process's standard error.
char *describe_exit(const Spawner *spawner, const char *name, ProcessExit exit);
