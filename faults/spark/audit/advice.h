// The Spark settings that would have spared an application some of its waste.
#pragma once

#include "faults/spark/audit/audit.h"

typedef enum {
    REMEDY_SHUFFLE_SERVICE,
    REMEDY_MIGRATION,
    REMEDY_REMOTE_SHUFFLE,
    REMEDY_EXCLUSION,
    REMEDY_FETCH_EXCLUSION,
    REMEDY_CHECKSUM_RETRY,
    REMEDY_NO_SPECULATION,

    REMEDY_COUNT
} Remedy;

typedef struct {
    const char *setting, *value;
    const char *const *companions; // "key=value" for each setting that it needs as well; NULL-terminated
    const char *effect;
    const char *doubt; // what a log may be unable to tell
    int32_t effort;    // of two that save as much, the one with less comes first
} RemedyInfo;

extern const RemedyInfo REMEDIES[REMEDY_COUNT];

// All zeros: it is not advised.
typedef struct {
    int32_t tasks, unsure_tasks; // that it would have spared; and that it may have
    int64_t saves_ms, unsure_ms;
    int32_t wrong_results; // stages whose inputs it would have checked
} Saving;

static inline bool is_advised(const Saving *saving) {
    return saving->tasks + saving->unsure_tasks + saving->wrong_results > 0;
}

// Each is for that remedy alone, so they overlap. Only the tasks of the log's `stages` are counted.
void audit_savings(const Audit *audit, const bool *stages, Saving savings[REMEDY_COUNT]);

// Fills `order` with the remedies that are advised, the best first, and returns their number.
int32_t rank_remedies(const Saving savings[REMEDY_COUNT], Remedy order[REMEDY_COUNT]);
