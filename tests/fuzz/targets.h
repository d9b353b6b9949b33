// Each target feeds bytes to one of restage's readers, and uses what was read as the commands would.
#pragma once

#include "scenarios/runner/load/scenario.h"

typedef struct {
    const char *bytes; // not terminated
    size_t size;
    const char *folder; // the target's own, with a short path; so is the folder above it
} FuzzInput;

// False, with the reader's error, if the input is refused. A broken invariant aborts.
typedef bool FuzzTarget(FuzzInput input, GError **error);

FuzzTarget fuzz_scenario;
FuzzTarget fuzz_expression;
FuzzTarget fuzz_trace;
FuzzTarget fuzz_event_log;

// The first byte picks the extension: none, .gz, .deflate, .bz2, .zst, .snappy or .lz4.
FuzzTarget fuzz_text_file;

// A scenario, REPLIES_FOLLOW, then a scheduler's answers, one a line.
FuzzTarget fuzz_replies;
#define REPLIES_FOLLOW "\n...\n"

// The first byte is an RpcKind.
FuzzTarget fuzz_rpc;
typedef enum {
    RPC_REQUESTS, // the stream from the driver to an executor
    RPC_ANSWERS,  // a request that configures, for its plan, then the stream back
    RPC_FETCHES,  // requests to a block server, which holds the output of FUZZED_WRITER

    RPC_KIND_COUNT
} RpcKind;

// The first byte is a ShuffleKind, and the second picks the type of the values.
FuzzTarget fuzz_shuffle;
typedef enum {
    SHUFFLE_PAYLOAD, // an encoded batch
    SHUFFLE_FILES,   // an index and a data file, with PIECE_FOLLOWS between them
    SHUFFLE_SEALED,  // likewise, but every frame gets the right checksum

    SHUFFLE_KIND_COUNT
} ShuffleKind;
#define PIECE_FOLLOWS "\n--\n"

// Runs a target, and aborts if it refuses the input without saying why.
bool fuzz_run(FuzzTarget *target, FuzzInput input, GError **error);

// The rest is shared by the targets and the program that writes their seeds.

uint8_t input_take_byte(FuzzInput *input);
// What comes before the mark, or all that is left.
FuzzInput input_take_until(FuzzInput *input, const char *mark);
char *input_save(FuzzInput input, const char *name); // in its folder

// Time and memory may grow with the partitions that an input declares, so a large one is only read.
bool setup_is_small(const Setup *setup);

// Judges the events, and tells of them in every form that `check` and `show` have.
void present_trace(const Trace *trace);

// Runs the scenario's faults in the simulated world; the events so far are in the trace even if it fails.
bool simulate(const Scenario *scenario, Scheduler *scheduler, Trace *trace, GError **error);
