#include "tests/support/sandbox.h"

#include "engine/trace/trace.h"

#include <criterion/criterion.h>
#include <restage.h>

static const char SCENARIO[] =
    "matrix: {p: [0, 2]}\n"
    "datasets:\n"
    "  ids: {range: 30, partitions: 3}\n"
    "  pairs: {map: ids, key: 'value % 2', value: '1'}\n"
    "  counts: {reduceByKey: pairs, with: 'a + b', partitions: 2}\n"
    "jobs: [{collect: counts}]\n"
    "faults: [{delete_output: {stage: pairs, partitions: ['${p}']}, at: {stage_done: pairs}}]\n"
    "expect: {results: [[[0, 15], [1, 15]]]}\n";

// Runs one task at a time on executor 0: whichever comes first of the partitions that have no output.
typedef struct {
    const RestageSetup *setup;
    int32_t launches[2][3];
    bool done[2][3];
    bool forgetful; // after a fetch failure it redoes every map
    const char *nonsense;
    const char *trait;
} Simple;

static void begin(void *context, const RestageSetup *setup) {
    Simple *simple = context;
    *simple =
        (Simple){setup, .forgetful = simple->forgetful, .nonsense = simple->nonsense, .trait = simple->trait};
    restage_declare(setup, (const char *const[]){simple->trait, NULL}, NULL);
    cr_assert(setup->stage_count == 2 && setup->stages[0].is_map && setup->stages[1].parents[0] == 0);
    assert_contains(setup->json, "\"datasets\"");
}

static void step(void *context, const RestageEvent *event, RestageCommands *commands) {
    Simple *simple = context;
    if (g_str_equal(event->type, "task_succeeded")) {
        restage_send(commands, &(RestageEvent){.type = "register", .task = event->task});
        simple->done[event->task.stage][event->task.partition] = true;
    } else if (g_str_equal(event->type, "fetch_failed")) {
        restage_send(commands,
                     &(RestageEvent){.type = "unregister", .task = event->copy, .reason = "fetch_failed"});
        for (int32_t p = 0; p < 3; p++) {
            simple->done[0][p] &= p != event->copy.partition && !simple->forgetful;
        }
    }
    for (int32_t s = 0; s < 2; s++) {
        for (int32_t p = 0; p < simple->setup->stages[s].partitions; p++) {
            if (!simple->done[s][p]) {
                restage_send(commands, &(RestageEvent){.type = simple->nonsense ? simple->nonsense : "launch",
                                                       .task = {s, p, simple->launches[s][p]++}});
                return;
            }
        }
    }
    restage_send(commands, &(RestageEvent){.type = "job_succeeded", .task = {.stage = 1}});
}

static RestageVerdict *run_with(const Sandbox *sandbox, Simple simple) {
    const RestageScheduler scheduler = {begin, step, &simple};
    const RestageOptions options = {.set = (const char *const[]){"cluster.executors=1", NULL},
                                    .scheduler = &scheduler,
                                    .trace_dir = sandbox->path,
                                    .scratch = sandbox->path};
    return restage_run(sandbox_write(sandbox, "loss.yaml", SCENARIO), &options);
}

Test(library, a_scheduler_by_callbacks_is_run_and_judged) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    RestageVerdict *verdict = run_with(sandbox, (Simple){0});
    cr_assert_eq(verdict->status, RESTAGE_PASSED, "%s", verdict->text);
    cr_assert(verdict->recomputed[0].partition == 0 && verdict->next->recomputed[0].partition == 2);
    cr_assert_null(verdict->next->next);
    assert_contains(verdict->json, "\"same-result\":\"held\"");
    RestageVerdict *checked = restage_check(verdict->trace);
    cr_assert(checked->status == RESTAGE_PASSED && checked->recomputed_count == 1);
    restage_free(checked);
    restage_free(verdict);

    verdict = run_with(sandbox, (Simple){.forgetful = true});
    cr_assert_eq(verdict->status, RESTAGE_FAILED);
    assert_contains(verdict->text, "only-missing");
    cr_assert_eq(verdict->recomputed_count, 3);
    restage_free(verdict);

    verdict = run_with(sandbox, (Simple){.nonsense = "lunch"});
    cr_assert_eq(verdict->status, RESTAGE_BAD_INPUT);
    assert_contains(verdict->text, "answer to job_submitted: 'lunch' is unknown; did you mean 'launch'?");
    restage_free(verdict);

    RestageVerdict *const refused[] = {restage_run("no-such.yaml", NULL), restage_check("no-such.trace")};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        cr_assert_eq(refused[i]->status, RESTAGE_BAD_INPUT);
        assert_contains(refused[i]->text, "no-such.");
        restage_free(refused[i]);
    }
}

Test(library, a_declared_design_reaches_the_trace) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    RestageVerdict *verdict = run_with(sandbox, (Simple){.trait = "spark"});
    cr_assert_eq(verdict->status, RESTAGE_PASSED, "%s", verdict->text);
    g_autoptr(Trace) trace = trace_read(verdict->trace, NULL);
    cr_assert_neq(trace->header.setup.policy.design, 0);
    restage_free(verdict);

    verdict = run_with(sandbox, (Simple){.trait = "spork"});
    cr_assert_eq(verdict->status, RESTAGE_BAD_INPUT);
    assert_contains(verdict->text, "did you mean 'spark'?");
    restage_free(verdict);
}
