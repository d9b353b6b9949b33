#include "restage.h"

#include "callbacks.h"
#include "engine/base/text.h"
#include "scenarios/runner/backends/backends.h"
#include "scenarios/runner/report/report.h"
#include "scenarios/runner/report/violations.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/run/trial.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

// The verdict that the caller holds, and the arena behind it and behind those that follow it.
typedef struct {
    RestageVerdict first;
    Arena *arena;
} Answer;

static Answer *answer_new(void) {
    Arena *arena = arena_new();
    Answer *answer = ARENA_NEW(arena, Answer, 1);
    answer->arena = arena;
    return answer;
}

void restage_free(RestageVerdict *verdict) {
    arena_free(verdict ? ((Answer *)verdict)->arena : NULL);
}

const char *restage_version(void) {
    return RESTAGE_VERSION;
}

static const char *keep_visible(Arena *arena, const char *text) {
    g_autofree char *shown = visible_text(text);
    return arena_strdup(arena, shown);
}

static RestageVerdict *refuse(Answer *answer, const GError *error) {
    answer->first.status = (RestageStatus)error_code(error);
    answer->first.text = arena_printf(answer->arena, "%s\n", keep_visible(answer->arena, error->message));
    return &answer->first;
}

static const RestagePartition *publish_partitions(Arena *arena, const Graph *graph,
                                                  const Partitions *partitions) {
    RestagePartition *published = ARENA_NEW(arena, RestagePartition, partitions->count);
    for (int32_t i = 0; i < partitions->count; i++) {
        const TaskId task = partitions->items[i];
        published[i] =
            (RestagePartition){arena_strdup(arena, graph->stages[task.stage].name), task.partition};
    }
    return published;
}

// The verdict has a trace, and may have no scenario.
static void publish_facts(RestageVerdict *published, Arena *arena, const Verdict *verdict) {
    ARENA_LIST(RestageFinding) findings = {0};
    for (int32_t i = 0; i < verdict->judgement->violations.count; i++) {
        const Violation *violation = &verdict->judgement->violations.items[i];
        *ARENA_PUSH(arena, findings) =
            (RestageFinding){ORACLE_RULE_NAMES[violation->rule], arena_strdup(arena, violation->message)};
    }
    for (int32_t i = 0; i < verdict->failures.count; i++) {
        const Failure *failure = &verdict->failures.items[i];
        *ARENA_PUSH(arena, findings) =
            (RestageFinding){failure->check, arena_strdup(arena, failure->message)};
    }
    const Graph *graph = &verdict->trace->header.setup.graph;
    published->findings = findings.items;
    published->finding_count = (size_t)findings.count;
    published->recomputed = publish_partitions(arena, graph, &verdict->summary.recomputed);
    published->recomputed_count = (size_t)verdict->summary.recomputed.count;
    published->retried = publish_partitions(arena, graph, &verdict->summary.retried);
    published->retried_count = (size_t)verdict->summary.retried.count;
}

static void publish_run(RestageVerdict *published, Arena *arena, const Verdict *verdict) {
    g_autoptr(GString) text = g_string_new(NULL);
    report_text(text, verdict, false);
    published->text = keep_visible(arena, text->str);

    report_json(g_string_truncate(text, 0), verdict);
    published->json = arena_strdup(arena, text->str);
    published->status = (RestageStatus)verdict_status(verdict);
    published->trace = arena_strdup(arena, verdict->trace_path);
    if (verdict->trace) {
        publish_facts(published, arena, verdict);
    }
}

// The executors are the command that was installed with this library, wherever the two have been moved.
static char *find_command(Arena *arena, GError **error) {
    static const char HERE = 0;
    Dl_info library;
    g_autofree char *path = dladdr(&HERE, &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (!path) {
        fail_errno(error, "cannot tell where librestage is installed");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    return arena_printf(arena, "%s/" COMMAND_FROM_LIBRARY, folder);
}

static bool read_options(const RestageOptions *given, Arena *arena, TrialOptions *options, GError **error) {
    *options = (TrialOptions){.backend = given->simulate ? &BACKEND_SIM : &BACKEND_LOCAL,
                              .scheduler = {.defect = given->defect,
                                            .make = given->scheduler ? callbacks_scheduler_new : NULL,
                                            .context = (void *)given->scheduler},
                              .memcheck = given->memcheck,
                              .results_json = true,
                              .timeout_ms = given->timeout_ms,
                              .program = find_command(arena, error),
                              .scratch = given->scratch,
                              .keep = given->trace_dir ? KEEP_EVERY_RUN : KEEP_FAILURES,
                              .keep_folder = given->trace_dir,
                              .overrides = given->set};
    if (options->program && given->scheduler && (given->defect || !given->scheduler->step)) {
        return fail_input(error, "a scheduler of your own needs a step function, and takes no defect");
    }
    return options->program && scheduler_choice_check(&options->scheduler, error);
}

// A write to a process that has died must not kill the caller, whose signal handlers are not ours to change.
static Verdict *run_without_sigpipe(const Scenario *scenario, const TrialOptions *options) {
    sigset_t sigpipe;
    sigset_t before;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
    Verdict *verdict = trial_run(scenario, options);
    if (!sigismember(&before, SIGPIPE)) {
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return verdict;
}

RestageVerdict *restage_run(const char *scenario_file, const RestageOptions *options) {
    Answer *answer = answer_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) scenarios = NULL;
    TrialOptions trial;
    if (!read_options(options ? options : &(RestageOptions){0}, answer->arena, &trial, &error) ||
        !(scenarios = scenarios_load(scenario_file, trial.overrides, &error))) {
        return refuse(answer, error);
    }
    scratch_sweep(trial.scratch);
    RestageVerdict *verdicts = ARENA_NEW(answer->arena, RestageVerdict, scenarios->len);
    for (guint i = 0; i < scenarios->len; i++) {
        g_autoptr(Verdict) verdict = run_without_sigpipe(scenarios->pdata[i], &trial);
        publish_run(&verdicts[i], answer->arena, verdict);
    }
    for (guint i = scenarios->len - 1; i > 0; i--) {
        verdicts[i - 1].next = &verdicts[i];
        verdicts[i - 1].status = MAX(verdicts[i - 1].status, verdicts[i].status);
    }
    answer->first = verdicts[0];
    return &answer->first;
}

RestageVerdict *restage_check(const char *trace_file) {
    return restage_check_design(trace_file, NULL);
}

RestageVerdict *restage_check_design(const char *trace_file, const char *design) {
    Answer *answer = answer_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Verdict) verdict = verdict_new(NULL);
    verdict->trace = trace_read(trace_file, &error);
    if (!verdict->trace) {
        return refuse(answer, error);
    }
    Design *traits = &verdict->trace->header.setup.policy.design;
    *traits = design ? 0 : *traits;
    if (design && !design_parse(traits, design, &error)) {
        return refuse(answer, error);
    }
    verdict_read_trace(verdict);
    if (why_trace_is_unsound(verdict->judgement)) {
        fail_input(&error, "%s: %s", trace_file, why_trace_is_unsound(verdict->judgement));
        return refuse(answer, error);
    }
    publish_facts(&answer->first, answer->arena, verdict);
    answer->first.status = (RestageStatus)status_of_trace(verdict->judgement);
    answer->first.trace = arena_strdup(answer->arena, trace_file);

    g_autoptr(GString) text = g_string_new(NULL);
    verdict_describe_trace(text, trace_file, verdict->trace, verdict->judgement);
    answer->first.text = keep_visible(answer->arena, text->str);
    g_autoptr(Json) json = json_new(g_string_truncate(text, 0));
    verdict_of_trace_to_json(json, trace_file, verdict->trace, verdict->judgement);
    answer->first.json = arena_strdup(answer->arena, text->str);
    return &answer->first;
}
