#include "scenarios/runner/run/trial.h"

#include "engine/process/interrupt.h"
#include "scenarios/runner/run/evidence.h"
#include "scenarios/runner/run/input_digests.h"
#include "scenarios/runner/run/memcheck.h"
#include "scenarios/runner/run/outcome.h"
#include "scenarios/runner/run/outputs.h"
#include "scenarios/runner/run/progress_line.h"
#include "scenarios/runner/run/scratch.h"
#include "scenarios/runner/run/supervise.h"

#include <unistd.h>

static bool write_header(Verdict *verdict, const Drive *request, GError **error) {
    const Scenario *scenario = request->scenario;
    const TrialOptions *options = request->options;
    TraceHeader header = {.setup = scenario->setup,
                          .engine = options->backend->name,
                          .ground_truth = true,
                          .name = scenario->name,
                          .version = RESTAGE_VERSION,
                          .scenario = scenario->text,
                          .overrides = options->overrides,
                          .override_count =
                              options->overrides ? (int32_t)g_strv_length((GStrv)options->overrides) : 0,
                          .defect = options->scheduler.defect,
                          .scheduler = options->scheduler.command};
    // Digests cost a pass over the inputs, which a trace that is thrown away does not need.
    if (verdict->folder && !inputs_record(scenario, &header, verdict->arena, error)) {
        return false;
    }
    g_autoptr(Trace) opening = trace_new(&header);
    return trace_write(opening, request->trace_path, error);
}

static void append(Trace *trace, EventType type, const char *text) {
    const int64_t last_time = trace->events.items[trace->events.count - 1].time_us;
    *ARENA_PUSH(trace->arena, trace->events) =
        (Event){.type = type, .text = arena_strdup(trace->arena, text), .time_us = last_time};
}

static void trace_leftovers(Trace *trace, const Drive *request, bool process_left) {
    if (process_left) {
        append(trace, EVENT_LEFTOVER, "a process that the driver started");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(DRIVE_FOLDERS); i++) {
        g_autofree char *path = g_build_filename(request->folder, DRIVE_FOLDERS[i], NULL);
        g_autofree char *what =
            g_strdup_printf("the scratch folder '%s', with its files and sockets", DRIVE_FOLDERS[i]);
        if (access(path, F_OK) == 0) {
            append(trace, EVENT_LEFTOVER, what);
        }
    }
    append(trace, EVENT_CLEANUP_CHECKED, NULL);
}

static void run_driver(const Drive *request, Verdict *verdict) {
    bool process_left = false;
    // Another engine's driver is a process of its own already.
    if (request->options->scheduler.make || request->options->backend->counterpart) {
        g_autoptr(GString) outcome = g_string_new(NULL);
        drive(request, outcome);
        outcome_apply(outcome, verdict);
    } else {
        process_left = supervise_driver(request, verdict);
    }
    if (request->progress_fd >= 0) {
        progress_line_clear(request->progress_fd);
    }
    GError *error = NULL;
    verdict->trace = trace_read(request->trace_path, &error);
    if (!verdict->trace) {
        error->code = ERROR_TESTBED; // it is our own file, not the user's
        verdict_set_error(verdict, error);
    } else if (!verdict->error && verdict->trace->events.count > 0) {
        trace_leftovers(verdict->trace, request, process_left);
    }
    if (request->options->memcheck && !interrupted()) {
        memcheck_read_reports(verdict, request->folder);
    }
}

// So that whoever is shown the trace is not told of a pass, just because the rules held.
static void note_verdict_in_header(Verdict *verdict) {
    ARENA_LIST(const char *) reasons = {0};
    if (verdict->error) {
        *ARENA_PUSH(verdict->arena, reasons) = verdict->error->message;
    }
    if (verdict->doubt) {
        *ARENA_PUSH(verdict->arena, reasons) = verdict->doubt;
    }
    for (int32_t i = 0; i < verdict->failures.count; i++) {
        const Failure *failure = &verdict->failures.items[i];
        *ARENA_PUSH(verdict->arena, reasons) =
            arena_printf(verdict->arena, "%s: %s", failure->check, failure->message);
    }
    TraceHeader *header = &verdict->trace->header;
    header->verdict = reasons.count > 0 ? VERDICT_NAMES[verdict->kind] : NULL;
    header->failures = reasons.items;
    header->failure_count = reasons.count;
}

static bool keep_evidence(Verdict *verdict, const Drive *request, GError **error) {
    const bool failed = verdict_status(verdict) != 0;
    // A run that could not even begin has nothing to show but its error, unless it was the scheduler
    // program that failed: the trace then lets its author try again.
    if (!verdict->trace || (verdict->kind == VERDICT_ERROR && verdict->trace->events.count == 0 &&
                            !request->options->scheduler.command)) {
        evidence_discard(verdict);
        return true;
    }
    if (!verdict->folder && (!failed || request->options->keep == KEEP_NOTHING || interrupted())) {
        return true;
    }
    note_verdict_in_header(verdict);
    const bool opened = verdict->folder ||
                        (inputs_record(request->scenario, &verdict->trace->header, verdict->arena, error) &&
                         evidence_open(verdict, request->options, error));
    if (!opened || !evidence_write(verdict, request->options, request->folder, error)) {
        evidence_discard(verdict);
        return false;
    }
    return true;
}

static void run_in_scratch(Verdict *verdict, const TrialOptions *options, const char *folder, bool may_fork) {
    GError *error = NULL;
    // With a folder from the start, the trace survives even a SIGKILL of this process.
    const bool placed = options->keep != KEEP_EVERY_RUN || evidence_open(verdict, options, &error);
    const Drive request = {.scenario = verdict->scenario,
                           .options = options,
                           .folder = folder,
                           .trace_path = verdict->trace_path
                                             ? verdict->trace_path
                                             : arena_printf(verdict->arena, "%s/run.trace", folder),
                           .progress_fd = options->progress ? STDERR_FILENO : -1,
                           .may_fork = may_fork};
    if (placed && write_header(verdict, &request, &error)) {
        run_driver(&request, verdict);
    } else {
        verdict_set_error(verdict, g_steal_pointer(&error));
    }
    verdict_judge(verdict);
    if (keep_evidence(verdict, &request, &error)) {
        return;
    }
    // A failure matters more than its trace.
    if (verdict_status(verdict) == 0) {
        verdict_set_error(verdict, error);
    } else {
        *ARENA_PUSH(verdict->arena, verdict->notes) = arena_strdup(verdict->arena, error->message);
        g_error_free(error);
    }
}

static bool prepare_backend(Verdict *verdict, const TrialOptions *options, GError **error) {
    const Backend *backend = options->backend;
    if (backend->check && !backend->check(verdict->scenario, options, error)) {
        return false;
    }
    if (backend->counterpart) {
        const TrialOptions own = {.backend = backend->counterpart,
                                  .timeout_ms = options->timeout_ms,
                                  .program = options->program,
                                  .scratch = options->scratch,
                                  .keep = KEEP_NOTHING};
        verdict->engine_title = backend->title;
        verdict->counterpart = trial_run(verdict->scenario, &own);
    }
    return true;
}

Verdict *trial_run(const Scenario *scenario, const TrialOptions *given) {
    const int64_t began = g_get_monotonic_time();
    Verdict *verdict = verdict_new(scenario);
    verdict->under_memcheck = given->memcheck;
    verdict->assumed_full_blocks = given->assume_full_blocks;
    GError *error = NULL;
    g_autofree char *self = given->program ? NULL : g_file_read_link("/proc/self/exe", &error);
    TrialOptions options = *given;
    options.program = given->program ? given->program : self;
    Scratch scratch;
    if (options.program && prepare_backend(verdict, &options, &error) &&
        outputs_check_free(scenario, options.output_folder, &error) &&
        scratch_create(&scratch, options.scratch, &error)) {
        run_in_scratch(verdict, &options, scratch.files, self && !options.memcheck);
        scratch_remove(&scratch, &error);
    }
    if (error) {
        verdict_set_error(verdict, error);
    }
    verdict->seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    return verdict;
}
