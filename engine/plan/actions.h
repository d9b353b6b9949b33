// What sets one action apart from another. The rows are in actions.def.
#pragma once

#include <stdbool.h>

typedef enum {
#define ACTION(constant, ...) constant,
#include "engine/plan/actions.def"
#undef ACTION
    ACTION_KIND_COUNT
} Action;

typedef enum {
    YIELDS_RECORDS,
    YIELDS_COUNT,
    YIELDS_REDUCTION, // the values, combined by `with`
    YIELDS_FILES,     // one for each partition, committed with the scheduler's permission
    YIELDS_SHUFFLE,   // no result: the job ends at a map stage, whose outputs later jobs read
} ActionOutput;

typedef struct {
    const char *name;         // as in scenario files, and in Spark
    const char *required_key; // or NULL
    ActionOutput output;
    bool limited;     // it wants only the first `n` records
    const char *verb; // for a plan: "collects"
} ActionInfo;

extern const ActionInfo ACTIONS[ACTION_KIND_COUNT];
extern const char *const ACTION_NAMES[ACTION_KIND_COUNT]; // the first column alone, for looking a name up
