// The step function alone, on orders of events that are awkward to stage with faults.
#include "engine/scheduler/scheduler.h"
#include "engine/trace/trace.h"

#include <criterion/criterion.h>

enum {
    MAPS,
    JOB
};

static const Dependency SHUFFLE = {.kind = DEPENDENCY_SHUFFLE, .parent = 0, .stage = MAPS};
static const GraphDataset DATASETS[] = {{.name = "m", .partitions = 2, .checkpoint_stage = NONE},
                                        {.name = "r",
                                         .partitions = 2,
                                         .checkpoint_stage = NONE,
                                         .dependencies = &SHUFFLE,
                                         .dependency_count = 1}};
static const GraphStage STAGES[] = {{.name = "m", .kind = STAGE_MAP, .dataset = 0, .partitions = 2},
                                    {.name = "r", .kind = STAGE_RESULT, .dataset = 1, .partitions = 2}};
static const Setup SETUP = {
    .graph = {.datasets = DATASETS, .dataset_count = 2, .stages = STAGES, .stage_count = 2},
    .policy = {.max_task_failures = 2, .max_stage_attempts = 2},
    .cluster = {.executors = 2, .cores = 1, .hosts = 2}};

typedef struct {
    Event event;
    const char *commands;
} Step;

#define REPORT(kind, stage, partition, attempt) \
    .type = (kind), .task = {(stage), (partition), (attempt)}, .executor = (partition)

static void play(const Step *steps, size_t count) {
    g_autoptr(Arena) arena = arena_new();
    Scheduler *scheduler = scheduler_new(&SETUP, arena);
    for (size_t i = 0; i < count; i++) {
        EventList commands = {0};
        cr_assert(scheduler->step(scheduler, &steps[i].event, &commands, NULL));
        g_autoptr(GString) text = g_string_new(NULL);
        for (int32_t c = 0; c < commands.count; c++) {
            const TaskId task = commands.items[c].task;
            g_string_append_printf(text, "%s%s %s", c ? ", " : "", EVENT_TYPE_NAMES[commands.items[c].type],
                                   STAGES[task.stage].name);
            if (task.partition != NONE) {
                g_string_append_printf(text, "%d.%d", task.partition, task.attempt);
            }
        }
        cr_assert_str_eq(text->str, steps[i].commands, "step %zu gave: %s", i, text->str);
    }
}

Test(scheduler, late_and_repeated_news_costs_nothing) {
    const Step steps[] = {
        {{.type = EVENT_JOB_SUBMITTED, .task.stage = JOB}, "launch m0.0, launch m1.0"},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 1, 0)}, "register m1.0"},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 1, 0)}, ""},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 0, 0)}, "register m0.0, launch r0.0, launch r1.0"},
        {{REPORT(EVENT_FETCH_FAILED, JOB, 0, 0), .copy = {MAPS, 0, 0}}, "unregister m0.0, check_outputs m"},
        {{.type = EVENT_OUTPUTS_CHECKED, .task.stage = MAPS}, "launch m0.1"},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 0, 1)}, "register m0.1, launch r0.1"},
        // It names the old copy: the new one stays, and with a limit of two a second charge would abort.
        {{REPORT(EVENT_FETCH_FAILED, JOB, 1, 0), .copy = {MAPS, 0, 0}}, "check_outputs m"},
        {{.type = EVENT_OUTPUTS_CHECKED, .task.stage = MAPS, .copies = &(TaskId){MAPS, 0, 0}, .count = 1},
         "launch r1.1"},
        {{REPORT(EVENT_TASK_SUCCEEDED, JOB, 0, 1)}, "register r0.1"},
        {{REPORT(EVENT_TASK_SUCCEEDED, JOB, 1, 1)}, "register r1.1, job_succeeded r"},
    };
    play(steps, G_N_ELEMENTS(steps));
}

Test(scheduler, a_loss_may_be_heard_of_in_any_order) {
    const Step steps[] = {
        {{.type = EVENT_JOB_SUBMITTED, .task.stage = JOB}, "launch m0.0, launch m1.0"},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 0, 0)}, "register m0.0"},
        // The successor overtakes the news of the loss, which then changes nothing.
        {{.type = EVENT_EXECUTOR_ADDED, .executor = 1, .incarnation = 1}, "launch m1.1"},
        {{.type = EVENT_EXECUTOR_LOST, .executor = 1, .replaced = true, .files_lost = true}, ""},
        {{REPORT(EVENT_TASK_SUCCEEDED, MAPS, 1, 0)}, ""},
        {{.type = EVENT_EXECUTOR_LOST, .executor = 1, .incarnation = 1, .files_lost = true}, "launch m1.2"},
        {{.type = EVENT_EXECUTOR_LOST, .executor = 0, .files_lost = true}, "unregister m0.0, job_aborted r"},
    };
    play(steps, G_N_ELEMENTS(steps));
}
