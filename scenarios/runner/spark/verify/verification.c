// The first run has no faults. Unless the user has side effects to check, it also computes every stage again,
// and if nothing varies that is all. With side effects, a second run does that, and retries the tasks that
// have them. Then each hazard gets its fault. An application that fails by itself, or writes beyond the local
// disk, gets no second run.
#include "scenarios/runner/spark/verify/verifier.h"

static bool examine(Verifier *verifier, GError **error) {
    const Outcome *first = verifier->watched;
    const Words *remote = &first->seen.remote_targets;
    const bool held_back = remote->count > 0 && !verifier->options.allow_remote_writes;
    if (held_back) {
        UNCHECKED(verifier,
                  "the application writes to %s, so no fault was injected and it ran only once. Add "
                  "--allow-remote-writes if it may write wrong data there",
                  words_join(verifier->arena, remote, ", and "));
    } else if (!try_effects(verifier, error)) {
        return false;
    }
    if (first->check_complained) {
        UNCHECKED(verifier, "--check failed even after the run without faults, with exit status %d",
                  first->check_status);
    }
    list_unchecked(verifier);
    verifier->result->watched = &verifier->watched->seen;
    const Hazards hazards = hazards_find(&verifier->watched->seen);
    for (int32_t i = 0; i < hazards.count; i++) {
        *ARENA_PUSH(verifier->arena, verifier->trials) = (HazardTrial){.hazard = &hazards.items[i]};
    }
    if (!held_back && !try_hazards(verifier, error)) {
        return false;
    }
    leave_untried(verifier, held_back ? "no fault was injected" : "there were too many others to try first");
    return true;
}

bool verify_application(Runs *runs, VerifyOptions options, Verification *verification, GError **error) {
    Verifier verifier = {verification->arena, runs, options, verification, NULL, {0}};
    const bool careful = has_things_to_check(options.runs);
    verifier.watched =
        runs_next(runs, (SparkFaults){.shadows = careful ? SHADOWS_NONE : SHADOWS_HARMLESS},
                  careful ? "without faults" : "without faults, computing each stage twice", false, error);
    const Outcome *first = verifier.watched;
    if (first && first->seen.contexts == 0) {
        return fail_input(error, "the application ended with status %d and never started a SparkContext: %s",
                          first->status, outcome_last_words(verifier.arena, first));
    }
    if (first && first->status != 0) {
        UNCHECKED(&verifier, "the application fails without any fault, with exit status %d: %s",
                  first->status, outcome_last_words(verifier.arena, first));
    }
    const bool examined = first && (first->status != 0 || examine(&verifier, error));
    verification->runs = runs_count(runs);
    if (examined && verification->findings.count > 0) {
        observations_name_operators(&first->seen, first->folder);
        observations_name_operators(&verifier.watched->seen, verifier.watched->folder);
    }
    return examined;
}

VerdictKind verification_verdict(const Verification *verification) {
    for (int32_t i = 0; i < verification->findings.count; i++) {
        if (verification->findings.items[i].confirmed) {
            return VERDICT_FAIL;
        }
    }
    return verification->findings.count + verification->unchecked.count > 0 ? VERDICT_INCONCLUSIVE
                                                                            : VERDICT_PASS;
}
