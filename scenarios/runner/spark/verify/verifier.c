#include "scenarios/runner/spark/verify/verifier.h"

#include "engine/base/files.h"
#include "scenarios/runner/spark/submission.h"

#include <string.h>

enum {
    LONGEST_ABORT = 260
};

const char *verifier_name_stage(const Verifier *verifier, const ObservedStage *stage) {
    return arena_printf(verifier->arena, "%s (%s)", stage->name, stage->action);
}

HazardFinding *verifier_add_finding(Verifier *verifier, const Hazard *hazard, bool confirmed,
                                    const char *evidence) {
    HazardFinding *finding = ARENA_PUSH(verifier->arena, verifier->result->findings);
    *finding = (HazardFinding){.hazard = *hazard, .confirmed = confirmed};
    if (evidence) {
        words_add(verifier->arena, &finding->evidence, evidence);
    }
    return finding;
}

void verifier_add_doubts(Verifier *verifier, const Comparison *comparison) {
    for (int32_t i = 0; i < comparison->doubts.count; i++) {
        UNCHECKED(verifier, "%s", comparison->doubts.items[i]);
    }
}

// By way of a file, so that what runs is what the user would get.
const Outcome *verifier_run(Verifier *verifier, const char *items, Shadows shadows, const char *purpose,
                            GError **error) {
    const char *path = arena_printf(verifier->arena, "%s/faults-%d.yaml", verifier->options.runs->folder,
                                    runs_count(verifier->runs));
    const char *text = ARENA_JOIN(verifier->arena, FAULT_FILE_OPENING, items);
    SparkFaults faults = {.shadows = shadows};
    return write_new_file(path, text, strlen(text), error) &&
                   submission_load_faults(path, verifier->arena, &faults, error)
               ? runs_next(verifier->runs, faults, purpose, false, error)
               : NULL;
}

const char *verifier_new_abort(const Verifier *verifier, const Outcome *faulted) {
    const int32_t expected = runs_first(verifier->runs)->seen.aborts.count;
    if (faulted->seen.aborts.count <= expected) {
        return NULL;
    }
    const char *message = faulted->seen.aborts.items[faulted->seen.aborts.count - 1];
    char *line = arena_printf(verifier->arena, "%.*s",
                              (int)MIN(strcspn(message, "\n"), (size_t)LONGEST_ABORT), message);
    char *last_stop = strlen(line) == LONGEST_ABORT ? g_strrstr(line, ". ") : NULL;
    if (last_stop) {
        *last_stop = '\0';
    }
    return line;
}
