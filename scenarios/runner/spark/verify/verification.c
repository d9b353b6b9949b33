// The first run has no faults. Unless the user has side effects to check, it also computes every stage again,
// and if nothing varies that is all. With side effects, a second run does that, and retries the tasks that
// have them. Then each hazard gets its fault, as many at once as cannot affect each other.
//
// An application that fails by itself, or writes beyond the local disk, gets no second run. A fault that
// makes Spark abort ends its run early, so the hazards that shared the run are tried again alone.
#include "scenarios/runner/spark/verify/verification.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/spark/submission.h"
#include "scenarios/runner/spark/verify/comparison.h"

#include <string.h>

enum {
    MOST_RUNS = 10,
    LONGEST_ABORT = 160,
};

typedef enum {
    TRIAL_WAITING,
    TRIAL_WAITING_ALONE,
    TRIAL_RUNNING,
    TRIAL_CLEARED,
    TRIAL_REPORTED,
} TrialState;

typedef struct {
    const Hazard *hazard;
    TrialState state;
    int32_t first_fault; // in the run's list
} HazardTrial;

typedef struct {
    Arena *arena;
    Runs *runs;
    VerifyOptions options;
    Verification *result;
    const Outcome *watched;
    ARENA_LIST(HazardTrial) trials;
} Verifier;

#define UNCHECKED(verifier, ...) \
    words_add((verifier)->arena, &(verifier)->result->unchecked, arena_printf((verifier)->arena, __VA_ARGS__))
#define NOTE(verifier, ...) \
    words_add((verifier)->arena, &(verifier)->result->notes, arena_printf((verifier)->arena, __VA_ARGS__))

static const char *stage_words(const Verifier *verifier, const ObservedStage *stage) {
    return arena_printf(verifier->arena, "%s (%s)", stage->name, stage->action);
}

static HazardFinding *add_finding(Verifier *verifier, const Hazard *hazard, bool confirmed,
                                  const char *evidence) {
    HazardFinding *finding = ARENA_PUSH(verifier->arena, verifier->result->findings);
    *finding = (HazardFinding){.hazard = *hazard, .confirmed = confirmed};
    if (evidence) {
        words_add(verifier->arena, &finding->evidence, evidence);
    }
    return finding;
}

static void add_doubts(Verifier *verifier, const Comparison *comparison) {
    for (int32_t i = 0; i < comparison->doubts.count; i++) {
        UNCHECKED(verifier, "%s", comparison->doubts.items[i]);
    }
}

// By way of a file, so that what runs is what the user would get.
static const Outcome *run_with_faults(Verifier *verifier, const char *items, Shadows shadows,
                                      const char *purpose, GError **error) {
    const char *path = arena_printf(verifier->arena, "%s/faults-%d.yaml", verifier->options.runs->folder,
                                    runs_count(verifier->runs));
    const char *text = ARENA_JOIN(verifier->arena, FAULT_FILE_OPENING, items);
    SparkFaults faults = {.shadows = shadows};
    return write_new_file(path, text, strlen(text), error) &&
                   submission_load_faults(path, verifier->arena, &faults, error)
               ? runs_next(verifier->runs, faults, purpose, false, error)
               : NULL;
}

static const char *new_abort(const Verifier *verifier, const Outcome *faulted) {
    const int32_t expected = runs_first(verifier->runs)->seen.aborts.count;
    if (faulted->seen.aborts.count <= expected) {
        return NULL;
    }
    const char *message = faulted->seen.aborts.items[faulted->seen.aborts.count - 1];
    return arena_printf(verifier->arena, "%.*s", (int)MIN(strcspn(message, "\n"), (size_t)LONGEST_ABORT),
                        message);
}

static bool has_effects(const ObservedStage *stage) {
    return stage->sink == SINK_EFFECT || stage->effects.count > 0 ||
           (stage->sink == SINK_REMOTE && !g_str_has_suffix(stage->target, "storage"));
}

// Python's own file calls are seen with their paths, so those files are put back and compared.
static int32_t count_effects(const ObservedStage *stage, const char *prefix) {
    int32_t count = 0;
    for (int32_t i = 0; i < stage->effects.count; i++) {
        count += g_str_has_prefix(stage->effects.items[i], prefix);
    }
    return count;
}

static bool has_only_local_effects(const ObservedStage *stage) {
    return stage->effects.count > 0 &&
           count_effects(stage, "writes files in ") + count_effects(stage, "writes to the database ") ==
               stage->effects.count;
}

static bool are_effects_checked(const RunsOptions *options, const ObservedStage *stage) {
    if (options->check || stage->sink == SINK_REMOTE) {
        return options->check != NULL;
    }
    return options->outputs ? count_effects(stage, "writes files") == stage->effects.count
                            : stage->sink != SINK_EFFECT &&
                                  count_effects(stage, "writes files in ") == stage->effects.count;
}

static void list_unchecked(Verifier *verifier) {
    const Observations *seen = &verifier->watched->seen;
    for (int32_t i = 0; i < seen->stages.count; i++) {
        const ObservedStage *stage = seen->stages.items[i];
        if (stage->unseen) {
            UNCHECKED(verifier, "%s: %s", stage_words(verifier, stage), stage->unseen);
        }
        if (has_effects(stage) && !are_effects_checked(verifier->options.runs, stage)) {
            const char *what =
                stage->sink == SINK_REMOTE ? ARENA_JOIN(verifier->arena, "writes to ", stage->target)
                : stage->effects.count > 0 ? words_join(verifier->arena, &stage->effects, ", and ")
                                           : "is run for its side effects";
            UNCHECKED(verifier,
                      "%s %s, which a retry would do again. Give --check a command that prints the outcome",
                      stage_words(verifier, stage), what);
        }
    }
    if (seen->stages.count == 0) {
        UNCHECKED(verifier, "the application ran no Spark job");
    }
}

static bool is_careful(const RunsOptions *options) {
    return options->check || options->outputs;
}

// The user's word that there is something to check makes every stage a suspect. Computing the map stages
// again stands in for their retries, unless they are what the fault file has to name.
static ObservedStages stages_to_retry(const Verifier *verifier, bool known_only, bool with_maps) {
    const Observations *seen = &runs_first(verifier->runs)->seen;
    const bool careful = is_careful(verifier->options.runs);
    ObservedStages stages = {0};
    for (int32_t i = 0; i < seen->stages.count; i++) {
        ObservedStage *stage = seen->stages.items[i];
        const bool is_known = careful ? has_effects(stage) : has_only_local_effects(stage);
        if (is_known || (careful && !known_only && (with_maps || stage->sink != SINK_NONE))) {
            *ARENA_PUSH(verifier->arena, stages) = stage;
        }
    }
    return stages;
}

static bool try_effects(Verifier *verifier, GError **error) {
    const Observations *first = &runs_first(verifier->runs)->seen;
    const ObservedStages retried = stages_to_retry(verifier, false, false);
    if (retried.count == 0) {
        return true;
    }
    // What cannot be put back is repeated only for a user who has a way to check it.
    bool may_repeat_all = true;
    for (int32_t i = 0; !is_careful(verifier->options.runs) && i < first->stages.count; i++) {
        may_repeat_all &= !first->stages.items[i]->spared || has_only_local_effects(first->stages.items[i]);
    }
    const Outcome *faulted = run_with_faults(
        verifier, hazard_of_retries(first, &retried).faults, may_repeat_all ? SHADOWS_ALL : SHADOWS_HARMLESS,
        "retrying tasks that have done their work, and computing each stage twice", error);
    if (!faulted) {
        return false;
    }
    const char *abort = new_abort(verifier, faulted);
    if (abort || faulted->seen.fired.count == 0) {
        UNCHECKED(verifier, "the run with retried tasks did not get through: %s",
                  abort ? abort : outcome_last_words(verifier->arena, faulted));
        return true;
    }
    Comparison comparison;
    if (!runs_compare(verifier->runs, faulted, faulted, &comparison, error)) {
        return false;
    }
    add_doubts(verifier, &comparison);
    if (comparison.differences.count > 0) {
        const ObservedStages known = stages_to_retry(verifier, true, false);
        const ObservedStages all = stages_to_retry(verifier, false, true);
        const Hazard hazard = hazard_of_retries(first, known.count > 0 ? &known : &all);
        HazardFinding *finding = add_finding(verifier, &hazard, true, NULL);
        for (int32_t i = 0; i < comparison.differences.count; i++) {
            words_add(verifier->arena, &finding->evidence, comparison.differences.items[i].text);
        }
    }
    verifier->watched = faulted;
    return true;
}

static bool is_proven_to_vary(const Hazard *hazard) {
    return hazard->kind == HAZARD_ROWS_MOVE || hazard->kind == HAZARD_VALUES_MOVE ||
           hazard->kind == HAZARD_SHARED;
}

static void leave_unconfirmed(Verifier *verifier, HazardTrial *trial, const char *why) {
    trial->state = TRIAL_REPORTED;
    add_finding(verifier, trial->hazard, false, why);
}

static bool reaches(const Hazard *hazard, const Difference *difference) {
    for (int32_t i = 0; difference->table_key && i < hazard->sinks.count; i++) {
        const Table *table = hazard->sinks.items[i]->table;
        if (table && g_str_equal(table->key, difference->table_key)) {
            return true;
        }
    }
    return false;
}

// Each output may be as good as any, and yet the two no longer belong together.
static void judge_sharing(Verifier *verifier, HazardTrial *trial, const Outcome *faulted) {
    const Hazard *hazard = trial->hazard;
    const OutcomeVersions versions = {
        .right = runs_first(verifier->runs), .marked = verifier->watched, .faulted = faulted};
    const char *unexplained = NULL;
    for (int32_t i = 0; i < hazard->earlier.count * hazard->sinks.count; i++) {
        const ObservedStage *one = hazard->earlier.items[i / hazard->sinks.count];
        const ObservedStage *another = hazard->sinks.items[i % hazard->sinks.count];
        const TableVersions first =
            one->table ? outcomes_table(versions, one->table->key) : (TableVersions){0};
        const TableVersions second =
            another->table ? outcomes_table(versions, another->table->key) : (TableVersions){0};
        const bool are_known = first.right && first.faulted && second.right && second.faulted;
        const char *disagreement = are_known ? tables_disagreement(verifier->arena, first, second) : NULL;
        if (disagreement) {
            trial->state = TRIAL_REPORTED;
            add_finding(verifier, hazard, true, disagreement);
            return;
        }
        if (!are_known || !tables_are_disjoint(first, second)) {
            unexplained = arena_printf(verifier->arena, "%s comes from the old copy, and %s from the new",
                                       one->table ? one->table->name : one->action,
                                       another->table ? another->table->name : another->action);
        }
    }
    trial->state = unexplained ? TRIAL_REPORTED : TRIAL_CLEARED;
    if (unexplained) { // which is only a worry if the copies differ in no more than their order
        add_finding(verifier, hazard, hazard->product->varied.count > 0, unexplained);
    }
}

static void judge_abort(Verifier *verifier, HazardTrial *trial, const Outcome *faulted, const char *abort) {
    const Words *aborts = &faulted->seen.aborts;
    const bool is_sparks_choice =
        g_regex_match_simple("indeterminate|rollback|roll back|checksum|Checkpoint block",
                             aborts->items[aborts->count - 1], G_REGEX_RAW, 0);
    if (is_sparks_choice || trial->hazard->kind == HAZARD_SOURCE) {
        trial->state = TRIAL_CLEARED;
        NOTE(verifier,
             "%s cannot be computed again alike, and after a loss Spark aborts the job rather than write "
             "wrong data: %s",
             stage_words(verifier, trial->hazard->stage), abort);
    } else {
        leave_unconfirmed(verifier, trial,
                          ARENA_JOIN(verifier->arena, "under the fault the job failed: ", abort));
    }
}

static void judge_sameness(Verifier *verifier, HazardTrial *trial, const Outcome *faulted,
                           const Comparison *comparison) {
    const Hazard *hazard = trial->hazard;
    const Product *product = observations_find_product(&faulted->seen, hazard->product);
    trial->state = TRIAL_CLEARED;
    if (hazard->kind == HAZARD_ACCUMULATOR && comparison->prints_vary) {
        leave_unconfirmed(verifier, trial,
                          "what the application prints differs even between runs without faults");
    } else if (hazard->kind == HAZARD_SOURCE && product && product->varied.count > 0 &&
               (product->recounted || *hazard->source == '/')) {
        leave_unconfirmed(
            verifier, trial,
            "the rebuild did get other data, but nothing that is the same in every right run changed");
    } else if (!is_proven_to_vary(hazard)) {
        return;
    } else if (!product || product->remade_at == NONE) {
        leave_unconfirmed(verifier, trial, "under the fault it happened to come out the same");
    } else if (!product_was_mixed(product)) {
        NOTE(verifier,
             "%s comes out otherwise when it is computed again, and Spark then redoes all that has read it",
             stage_words(verifier, hazard->stage));
    } else if (hazard->kind == HAZARD_SHARED) {
        judge_sharing(verifier, trial, faulted);
    } else {
        leave_unconfirmed(
            verifier, trial,
            "under the fault Spark did mix the two copies, but nothing that is the same in every right "
            "run changed. Give --check a command that tests what must hold");
    }
}

// A fault that was not alone answers only for the sinks that its rows reach, and only if its own rows were
// mixed.
static void judge(Verifier *verifier, HazardTrial *trial, const Outcome *faulted,
                  const Comparison *comparison, bool alone) {
    const Hazard *hazard = trial->hazard;
    const char *abort = new_abort(verifier, faulted);
    const bool fired =
        sorted_indexes_have(faulted->seen.fired.items, faulted->seen.fired.count, trial->first_fault);
    Words evidence = {0};
    for (int32_t i = 0; fired && i < comparison->differences.count; i++) {
        if (alone || (is_proven_to_vary(hazard) && reaches(hazard, &comparison->differences.items[i]))) {
            words_add(verifier->arena, &evidence, comparison->differences.items[i].text);
        }
    }
    if (evidence.count > 0) {
        trial->state = TRIAL_REPORTED;
        add_finding(verifier, hazard, true, NULL)->evidence = evidence;
    } else if (!alone && (abort || (comparison->differences.count > 0 && hazard->kind != HAZARD_SHARED))) {
        trial->state = TRIAL_WAITING_ALONE;
    } else if (!fired) {
        leave_unconfirmed(verifier, trial, "the fault that would show it never fired");
    } else if (abort) {
        judge_abort(verifier, trial, faulted, abort);
    } else {
        judge_sameness(verifier, trial, faulted, comparison);
        if (trial->state == TRIAL_CLEARED &&
            comparison->differences.count > 0) { // which may yet be its doing
            trial->state = TRIAL_WAITING_ALONE;
        }
    }
}

// What is computed from a confirmed hazard varies with it, and would only tell the same story.
static bool is_explained(const Verifier *verifier, const Hazard *hazard) {
    for (int32_t i = 0; i < verifier->result->findings.count; i++) {
        const HazardFinding *finding = &verifier->result->findings.items[i];
        if (finding->hazard.product && (finding->confirmed || is_proven_to_vary(&finding->hazard)) &&
            (hazard->kind == HAZARD_ACCUMULATOR) == (finding->hazard.kind == HAZARD_ACCUMULATOR) &&
            (finding->confirmed || !hazard->faults) &&
            hazard_follows(verifier->arena, hazard, &finding->hazard)) {
            return true;
        }
    }
    return false;
}

static bool can_join(const Verifier *verifier, const Hazard *hazard) {
    for (int32_t i = 0; i < verifier->trials.count; i++) {
        const HazardTrial *other = &verifier->trials.items[i];
        if (other->state == TRIAL_RUNNING && (hazards_share_a_sink(other->hazard, hazard) ||
                                              hazard_follows(verifier->arena, hazard, other->hazard))) {
            return false;
        }
    }
    return true;
}

// Returns how many are to run together.
static int32_t choose_trials(Verifier *verifier, GString *faults, Words *names) {
    int32_t count = 0;
    int32_t fault_count = 0;
    for (int32_t i = 0; i < verifier->trials.count; i++) {
        HazardTrial *trial = &verifier->trials.items[i];
        const bool alone = trial->state == TRIAL_WAITING_ALONE;
        if (!alone && trial->state != TRIAL_WAITING) {
            continue;
        }
        if (is_explained(verifier, trial->hazard)) {
            trial->state = TRIAL_CLEARED;
        } else if (!trial->hazard->faults) {
            leave_unconfirmed(verifier, trial,
                              "with so little data one task reads it all, so no fault can show it");
        } else if (count == 0 || (!alone && can_join(verifier, trial->hazard))) {
            *trial = (HazardTrial){trial->hazard, TRIAL_RUNNING, fault_count};
            g_string_append(faults, trial->hazard->faults);
            words_add(verifier->arena, names, trial->hazard->stage->name);
            fault_count += trial->hazard->fault_count;
            count++;
            if (alone) {
                break;
            }
        }
    }
    return count;
}

static bool try_hazards(Verifier *verifier, GError **error) {
    while (runs_count(verifier->runs) < MOST_RUNS) {
        g_autoptr(GString) faults = g_string_new(NULL);
        Words names = {0};
        const int32_t count = choose_trials(verifier, faults, &names);
        if (count == 0) {
            return true;
        }
        const char *purpose =
            ARENA_JOIN(verifier->arena, "losing what ", words_join(verifier->arena, &names, ", "), " made");
        const Outcome *faulted = run_with_faults(verifier, faults->str, SHADOWS_NONE, purpose, error);
        Comparison comparison = {0};
        if (!faulted || (!new_abort(verifier, faulted) &&
                         !runs_compare(verifier->runs, verifier->watched, faulted, &comparison, error))) {
            return false;
        }
        add_doubts(verifier, &comparison);
        for (int32_t i = 0; i < verifier->trials.count; i++) {
            if (verifier->trials.items[i].state == TRIAL_RUNNING) {
                judge(verifier, &verifier->trials.items[i], faulted, &comparison, count == 1);
            }
        }
    }
    return true;
}

static void leave_untried(Verifier *verifier, const char *why) {
    for (int32_t i = 0; i < verifier->trials.count; i++) {
        HazardTrial *trial = &verifier->trials.items[i];
        if ((trial->state == TRIAL_WAITING || trial->state == TRIAL_WAITING_ALONE) &&
            !is_explained(verifier, trial->hazard)) {
            leave_unconfirmed(verifier, trial, why);
        }
    }
}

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
    const bool careful = is_careful(options.runs);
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
