// A timeline has only what its run did. The repair, the retry or the news that a new fault brings about is
// not in it yet, but can be guessed, and so be struck in the same run.
#pragma once

#include "engine/model/setup.h"
#include "faults/explore/draw.h"
#include "faults/inject/fault.h"

// A moment that is likely to come of `cause`; MOMENT_NONE if nothing can be guessed.
Moment anticipate_moment(const Fault *cause, const Setup *setup, Random *random);

// A fault on the attempt or the message that such a moment names.
Fault fault_on_anticipated(const Fault *cause, const Moment *moment, Random *random, Arena *arena);

// Asks for one more speculative attempt, once that one has failed or been refused its commit.
Fault speculation_after_loser(const Fault *speculation, TaskId loser);
