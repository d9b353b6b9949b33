// A scheduler's answer to one step: {"step": 3, "commands": [...]}. An error says what is wrong with the
// line.
#pragma once

#include "engine/scheduler/introduction.h"

typedef struct {
    const Setup *setup;
    Arena *arena;   // for what is read
    Arena *scratch; // reset by each answer
} AnswerReader;

// The answer to step 0.
bool answer_read_introduction(const AnswerReader *reader, const char *line, size_t length,
                              Introduction *introduction, GError **error);

// The answer to a later step. Appends all its commands or none.
bool answer_read_commands(const AnswerReader *reader, const char *line, size_t length, int64_t step,
                          EventList *commands, GError **error);
