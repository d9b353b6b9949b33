// What a driver reports beside its trace: a series of notes, in bytes that can cross a pipe.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// In the order in which a verdict takes them in.
typedef enum {
    NOTE_ENDED,         // every whole outcome has one: an error's code and message, or 0
    NOTE_RESULTS,       // as JSON
    NOTE_MISSED_RESULT, // how the results miss `expect.results`
    NOTE_SPARED,        // a fault's number, and what it names and yet spared
    NOTE_ENDLESS_HOLD,  // a fault's number, and how it kept the run from ending

    NOTE_KIND_COUNT
} NoteKind;

void outcome_add(GString *outcome, NoteKind kind, int32_t number, const char *text);

// An outcome that was cut short gives the verdict an error.
void outcome_apply(const GString *outcome, Verdict *verdict);
