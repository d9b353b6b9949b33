// A scheduler's answer to one step: {"step": 3, "commands": [...]}.
#pragma once

#include "engine/base/error.h"
#include "engine/trace/event.h"
#include "engine/model/setup.h"

// Appends its commands. An error says what is wrong with the line.
bool answer_read(const char *line, size_t length, int64_t step, const Setup *setup, Arena *arena,
                 EventList *commands, GError **error);
