// Shrinks each counterexample's faults and then its job, merging those of one cause after each. What is left
// is written as a file and run on real processes; a file that does not fail there is reported as not
// confirmed.
#include "scenarios/runner/findings/finding.h"

#include "engine/base/compare.h"
#include "engine/process/interrupt.h"
#include "scenarios/runner/findings/finding_file.h"
#include "scenarios/runner/findings/reduce.h"
#include "scenarios/runner/load/failures_folder.h"
#include "scenarios/runner/load/faults.h"

#include <stdlib.h>

// A shrunk failure, before it is known to be the only one of its cause.
typedef struct {
    Finding finding;
    SubjectKind kind;   // the cheapest world in which it fails
    Scenario *scenario; // once the job has been shrunk too
    Schedule schedule;
    Execution sound; // the same schedule under the built-in scheduler
    uint32_t broken; // a bit for each OracleRule
    int32_t mistake; // the type of the event that it first answered unlike the built-in scheduler, or NONE
} Candidate;

static uint32_t broken_rules(const Judgement *judgement) {
    uint32_t broken = 0;
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        broken |= (uint32_t)(judgement->status[rule] == RULE_BROKEN) << rule;
    }
    return broken;
}

static bool same_decision(const Event *a, const Event *b) {
    return a->type == b->type &&
           (!event_is_command(a->type) || a->type == EVENT_JOB_ABORTED || event_equal(a, b));
}

static int32_t first_mistake(const EventList *events, const EventList *sound) {
    int32_t cause = NONE;
    for (int32_t i = 0; i < MIN(events->count, sound->count); i++) {
        if (!same_decision(&events->items[i], &sound->items[i])) {
            return cause;
        }
        cause = event_is_told(events->items[i].type) ? (int32_t)events->items[i].type : cause;
    }
    return NONE;
}

// A scheduler that differs from the built-in one even without faults is not thereby wrong.
static bool find_mistake(const Subject *simulated, Candidate *candidate, const Execution *execution,
                         Arena *arena, GError **error) {
    Execution plain;
    Execution sound_plain;
    if (!simulated->run(simulated, 0, (Schedule){0}, arena, &plain, error) ||
        !simulate_built_in(simulated, (Schedule){0}, arena, &sound_plain, error)) {
        return false;
    }
    const bool comparable = first_mistake(&plain.events, &sound_plain.events) == NONE;
    candidate->mistake = comparable ? first_mistake(&execution->events, &candidate->sound.events) : NONE;
    return true;
}

static bool examine(Candidate *candidate, const Subject *failing, const Subject *simulated, Arena *arena,
                    GError **error) {
    Execution execution;
    if (!failing->run(failing, 0, candidate->schedule, arena, &execution, error) ||
        !simulate_built_in(simulated, candidate->schedule, arena, &candidate->sound, error)) {
        return false;
    }
    const Violation *violation = execution_violation(&execution);
    candidate->finding.faults = candidate->schedule.count;
    candidate->finding.message = violation ? violation->message : "it did not fail when it was run again";
    candidate->broken |= broken_rules(execution.judgement) | 1U << candidate->finding.rule;
    return find_mistake(simulated, candidate, &execution, arena, error);
}

// A failure of real processes is shrunk in the simulator if it shows there too.
static bool shrink_faults(const FindingRequest *request, const Subject *simulated, Candidate *candidate,
                          Arena *arena, GError **error) {
    const OracleRule rule = candidate->finding.rule;
    bool shows = request->kind != SUBJECT_REAL;
    if (!shows && !goal_is_met(simulated, &(Goal){.rule = rule}, candidate->schedule, &shows, error)) {
        return false;
    }
    candidate->kind = shows ? SUBJECT_SIMULATED : SUBJECT_REAL;
    const Subject *failing = shows ? simulated : request->subject;
    const Goal goal = goal_for(request->harness, candidate->kind, rule, request->scenario->seed);
    return shrink_schedule(failing, &goal, &candidate->schedule, arena, error) &&
           examine(candidate, failing, simulated, arena, error);
}

static bool shrink_job(const FindingRequest *request, Candidate *candidate, Arena *arena, GError **error) {
    candidate->scenario = reduce_failure(request->harness, request->scenario, candidate->kind,
                                         candidate->schedule, candidate->finding.rule, error);
    if (!candidate->scenario) {
        return false;
    }
    candidate->schedule = scenario_schedule(candidate->scenario, arena);
    const Subject *simulated =
        harness_subject(request->harness, candidate->scenario, SUBJECT_SIMULATED, arena, error);
    const Subject *failing =
        simulated && candidate->kind == SUBJECT_REAL
            ? harness_subject(request->harness, candidate->scenario, SUBJECT_REAL, arena, error)
            : simulated;
    return failing && examine(candidate, failing, simulated, arena, error);
}

static int compare_candidates(const void *left, const void *right) {
    const Finding *a = &((const Candidate *)left)->finding;
    const Finding *b = &((const Candidate *)right)->finding;
    if (a->faults != b->faults) {
        return a->faults - b->faults;
    }
    return a->run != b->run ? COMPARE(a->run, b->run) : (int)a->rule - (int)b->rule;
}

static bool same_cause(const Candidate *a, const Candidate *b) {
    return (a->broken & b->broken) != 0 || (a->mistake != NONE && a->mistake == b->mistake);
}

// So that the file passes once the scheduler is right: some faults then find nothing to strike, and some jobs
// are right to abort.
static void expect_sound_run(Node *draft, const Candidate *candidate, Arena *arena) {
    const Graph *graph = &candidate->scenario->setup.graph;
    for (int32_t i = 0; i < candidate->schedule.count; i++) {
        candidate->schedule.faults[i].optional = !candidate->sound.fired[i];
    }
    draft_set_faults(draft, candidate->schedule, graph, arena);
    for (int32_t i = 0; i < candidate->sound.events.count; i++) {
        const Event *event = &candidate->sound.events.items[i];
        if (event->type == EVENT_JOB_DONE && event->reason != REASON_NONE) {
            node_set(arena, draft_section(draft, "expect", arena), "outcome",
                     node_new_string(arena, "aborted"));
        }
    }
}

static const char *const *describe_faults(const Candidate *candidate, Arena *arena) {
    const char **lines = ARENA_NEW(arena, const char *, candidate->schedule.count);
    for (int32_t i = 0; i < candidate->schedule.count; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        node_write(line,
                   fault_to_node(arena, &candidate->schedule.faults[i], &candidate->scenario->setup.graph));
        lines[i] = arena_strdup(arena, line->str);
    }
    return lines;
}

static bool write_finding(const FindingRequest *request, Candidate *candidate, Arena *arena, GError **error) {
    Finding *finding = &candidate->finding;
    Node *draft = draft_of(candidate->scenario, arena, error);
    if (!draft) {
        return false;
    }
    expect_sound_run(draft, candidate, arena);
    finding->fault_lines = describe_faults(candidate, arena);
    const TrialOptions *options = harness_options(request->harness);
    const char *under = options->scheduler.defect
                            ? arena_printf(arena, " with --defect %s", options->scheduler.defect)
                        : options->scheduler.command ? " with --scheduler"
                                                     : "";
    const char *comment = arena_printf(arena, "Found by restage explore%s. It broke %s:\n%s", under,
                                       ORACLE_RULE_NAMES[finding->rule], finding->message);
    g_autofree char *path = finding_file_write(draft, request->scenario, request->folder,
                                               ORACLE_RULE_NAMES[finding->rule], comment, arena, error);
    finding->path = arena_strdup(arena, path);
    return path != NULL;
}

// It is the file that is run, just as the user would run it.
static bool confirm(const FindingRequest *request, Finding *finding, Arena *arena, GError **error) {
    g_autoptr(GPtrArray) loaded = scenarios_load(finding->path, NULL, error);
    if (!loaded) {
        return false;
    }
    // Running the folder of findings passes over one of this name.
    g_autofree char *traces = g_build_filename(request->folder, FAILURES_FOLDER, NULL);
    TrialOptions options = *harness_options(request->harness);
    options.keep = KEEP_EVERY_RUN;
    options.keep_folder = traces;
    g_autoptr(Verdict) verdict = trial_run(loaded->pdata[0], &options);
    finding->trace_path = arena_strdup(arena, verdict->trace_path);
    finding->confirmed = !verdict->error && verdict->judgement->status[finding->rule] == RULE_BROKEN;
    if (verdict->error) {
        finding->doubt = arena_strdup(arena, verdict->error->message);
    } else if (!finding->confirmed) {
        finding->doubt =
            "the rule held there; the failure may need a block that is really empty, or other data";
    }
    return !interrupted() || fail_testbed(error, "interrupted");
}

// Keeps the first of each cause, and returns how many those are.
static int32_t merge_causes(Candidate *candidates, int32_t count) {
    qsort(candidates, (size_t)count, sizeof *candidates, compare_candidates);
    int32_t causes = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t known = 0;
        while (known < causes && !same_cause(&candidates[known], &candidates[i])) {
            known++;
        }
        if (known < causes) {
            candidates[known].broken |= candidates[i].broken;
        } else {
            candidates[causes++] = candidates[i];
        }
    }
    return causes;
}

static bool report_causes(const FindingRequest *request, Candidate *candidates, int32_t count, Arena *arena,
                          Findings *findings, GError **error) {
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    count = merge_causes(candidates, count);
    for (int32_t i = 0; i < count; i++) {
        const bool shrunk = shrink_job(request, &candidates[i], arena, error);
        g_ptr_array_add(scenarios, candidates[i].scenario);
        if (!shrunk) {
            return false;
        }
    }
    count = merge_causes(candidates, count);
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        candidate->finding.also = candidate->broken & ~(1U << candidate->finding.rule);
        if (!write_finding(request, candidate, arena, error) ||
            !confirm(request, &candidate->finding, arena, error)) {
            return false;
        }
        *ARENA_PUSH(arena, *findings) = candidate->finding;
    }
    return true;
}

bool findings_make(const FindingRequest *request, const Exploration *exploration, Arena *arena,
                   Findings *findings, GError **error) {
    if (exploration->coverage.failures == 0) {
        return true;
    }
    const Subject *simulated =
        request->kind == SUBJECT_REAL
            ? harness_subject(request->harness, request->scenario, SUBJECT_SIMULATED, arena, error)
            : request->subject;
    Candidate candidates[ORACLE_RULE_COUNT];
    int32_t count = 0;
    for (OracleRule rule = 0; simulated && rule < ORACLE_RULE_COUNT; rule++) {
        const Counterexample *counterexample = &exploration->counterexamples[rule];
        if (counterexample->run == 0) {
            continue;
        }
        candidates[count] = (Candidate){.finding = {.rule = rule, .run = counterexample->run},
                                        .schedule = counterexample->schedule};
        if (!shrink_faults(request, simulated, &candidates[count++], arena, error)) {
            return false;
        }
    }
    return simulated && report_causes(request, candidates, count, arena, findings, error);
}

char *finding_write_fatal(const FindingRequest *request, Schedule schedule, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Node *draft = draft_of(request->scenario, arena, error);
    if (!draft) {
        return NULL;
    }
    const Schedule optional = schedule_copy(arena, schedule, 0);
    for (int32_t i = 0; i < optional.count; i++) {
        optional.faults[i].optional = true;
    }
    draft_set_faults(draft, optional, &request->scenario->setup.graph, arena);
    return finding_file_write(
        draft, request->scenario, request->folder, "error",
        "restage explore stopped with an error under these faults. They are not shrunk.", arena, error);
}
