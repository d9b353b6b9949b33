// The oracle's idea of need against brute force: of all sets of map partitions that could be computed next,
// the smallest after which every waiting result partition has its inputs.
#include "engine/base/random.h"
#include "faults/oracle/oracle.h"

#include <criterion/criterion.h>
#include <valgrind/valgrind.h>

enum {
    DATASETS = 7,
    WIDTH = 3, // the most partitions; task (stage, partition) is bit stage * WIDTH + partition
    MOST_MAP_STAGES = 3,
    STAGES = MOST_MAP_STAGES + 2,
    TASKS = STAGES * WIDTH,
    STEPS = 60,
};

typedef struct {
    Random random;
    Arena *arena;
    GraphDataset datasets[DATASETS];
    Dependency dependencies[DATASETS][2];
    GraphStage stages[STAGES];
    int32_t stage_count;
    EventList events;
    uint32_t live, done, wanted, maps;
    int32_t launches[TASKS];
    bool cached[DATASETS][WIDTH];
} Model;

static int32_t draw(Model *model, int32_t bound) {
    return random_below(&model->random, bound);
}

static int32_t add_stage(Model *model, StageKind kind, int32_t dataset) {
    model->stages[model->stage_count] =
        (GraphStage){"stage", kind, dataset, model->datasets[dataset].partitions, false, false};
    return model->stage_count++;
}

static uint32_t tasks_of(const Model *model, int32_t stage) {
    return ((1U << model->stages[stage].partitions) - 1) << (stage * WIDTH);
}

static void draw_graph(Model *model) {
    for (int32_t i = 0; i < DATASETS; i++) {
        GraphDataset *dataset = &model->datasets[i];
        *dataset = (GraphDataset){.name = "dataset",
                                  .partitions = 1 + draw(model, WIDTH),
                                  .dependencies = model->dependencies[i],
                                  .dependency_count = i ? 1 + draw(model, 2) : 0,
                                  .cached = draw(model, 3) == 0,
                                  .checkpoint_stage = NONE};
        for (int32_t j = 0; j < dataset->dependency_count; j++) {
            Dependency *dependency = &model->dependencies[i][j];
            dependency->parent = i - 1 - draw(model, MIN(i, 3));
            dependency->offset = draw(model, 2);
            dependency->kind = draw(model, 2) ? DEPENDENCY_RANGE : DEPENDENCY_COALESCE;
            if (model->stage_count < MOST_MAP_STAGES && draw(model, 5) < 2) {
                dependency->kind = DEPENDENCY_SHUFFLE;
                dependency->stage = add_stage(model, STAGE_MAP, dependency->parent);
                model->maps |= tasks_of(model, dependency->stage);
            } else if (model->datasets[dependency->parent].partitions == dataset->partitions) {
                dependency->kind = DEPENDENCY_ONE_TO_ONE;
            }
        }
    }
    add_stage(model, STAGE_RESULT, DATASETS - 2);
    add_stage(model, STAGE_RESULT, DATASETS - 1);
}

static uint32_t reads(const Model *model, int32_t index, int32_t partition) {
    const GraphDataset *dataset = &model->datasets[index];
    uint32_t tasks = 0;
    for (int32_t i = 0; !model->cached[index][partition] && i < dataset->dependency_count; i++) {
        const Dependency *dependency = &dataset->dependencies[i];
        const int32_t parents = model->datasets[dependency->parent].partitions;
        for (int32_t parent = 0; parent < parents; parent++) {
            const bool is_input[] = {[DEPENDENCY_ONE_TO_ONE] = parent == partition,
                                     [DEPENDENCY_RANGE] = parent + dependency->offset == partition,
                                     [DEPENDENCY_COALESCE] =
                                         parent >= partition * parents / dataset->partitions &&
                                         parent < (partition + 1) * parents / dataset->partitions,
                                     [DEPENDENCY_SHUFFLE] = false};
            tasks |= is_input[dependency->kind] ? reads(model, dependency->parent, parent) : 0;
        }
        tasks |= dependency->kind == DEPENDENCY_SHUFFLE ? tasks_of(model, dependency->stage) : 0;
    }
    return tasks;
}

static uint32_t least_recovery(const Model *model) {
    const uint32_t settled = model->live | model->done;
    const uint32_t waiting = model->wanted & ~settled;
    const uint32_t missing = model->maps & ~settled;
    uint32_t inputs[TASKS] = {0};
    for (int32_t task = 0; task < TASKS; task++) {
        inputs[task] = (waiting | missing) >> task & 1
                           ? reads(model, model->stages[task / WIDTH].dataset, task % WIDTH)
                           : 0;
    }
    uint32_t least = missing;
    uint32_t set = 0;
    do {
        uint32_t read = 0;
        for (int32_t task = 0; task < TASKS; task++) {
            read |= (set | waiting) >> task & 1 ? inputs[task] : 0;
        }
        if ((read & ~(set | settled)) == 0 && __builtin_popcount(set) < __builtin_popcount(least)) {
            least = set;
        }
        set = (set - missing) & missing;
    } while (set != 0);
    return least | waiting;
}

static void emit(Model *model, Event event) {
    *ARENA_PUSH(model->arena, model->events) = event_clone(model->arena, &event);
}

static void succeed(Model *model, TaskId task) {
    const int32_t dataset = draw(model, DATASETS);
    const BlockId block = {dataset, draw(model, model->datasets[dataset].partitions), 0};
    const bool caches = model->datasets[dataset].cached;
    model->cached[dataset][block.partition] |= caches;
    emit(model, (Event){.type = EVENT_TASK_SUCCEEDED, .task = task, .blocks = &block, .count = caches});
    emit(model, (Event){.type = EVENT_REGISTER, .task = task});
}

static void miss_cache(Model *model, TaskId task) {
    const int32_t dataset = draw(model, DATASETS);
    const BlockId block = {dataset, draw(model, model->datasets[dataset].partitions), 0};
    model->cached[dataset][block.partition] = false;
    emit(model, (Event){.type = EVENT_CACHE_MISSED, .task = task, .blocks = &block, .count = 1});
}

// Moves a random task on, launching it whether that is right or not. Returns whether it launched.
static bool step(Model *model, bool *needed) {
    const int32_t stage = draw(model, model->stage_count);
    const int32_t partition = draw(model, model->stages[stage].partitions);
    const int32_t index = stage * WIDTH + partition;
    const uint32_t bit = 1U << index;
    TaskId task = {stage, partition, model->launches[index] - 1};
    if (!(bit & (model->maps | model->wanted))) {
        model->wanted |= bit;
        emit(model, (Event){.type = EVENT_JOB_SUBMITTED, .task = task, .partitions = &partition, .count = 1});
    } else if (bit & model->live) {
        const bool succeeds = draw(model, 3) > 0;
        (succeeds ? succeed : miss_cache)(model, task);
        model->live &= ~bit;
        model->done |= succeeds ? bit : 0;
    } else if (bit & model->done & model->maps) {
        model->done &= ~bit;
        emit(model, (Event){.type = EVENT_OUTPUT_DESTROYED, .copy = task});
        emit(model, (Event){.type = EVENT_OUTPUTS_CHECKED, .task = task, .copies = &task, .count = 1});
    } else if (!(bit & model->done)) {
        *needed = (least_recovery(model) & bit) != 0;
        model->live |= bit;
        task.attempt = model->launches[index]++;
        emit(model, (Event){.type = EVENT_LAUNCH, .task = task});
        return true;
    }
    return false;
}

Test(oracle, need_is_the_least_recovery_found_by_brute_force) {
    g_autoptr(Arena) arena = arena_new();
    int32_t verdicts[2] = {0};
    for (uint64_t seed = 0; seed < (RUNNING_ON_VALGRIND ? 100 : 5000); seed++) {
        arena_reset(arena);
        Model model = {.random = {seed}, .arena = arena};
        draw_graph(&model);
        bool needed[STEPS];
        int32_t launches = 0;
        for (int32_t i = 0; i < STEPS; i++) {
            launches += step(&model, &needed[launches]);
        }
        const TraceHeader header = {
            .ground_truth = true,
            .setup = {.graph = {model.datasets, DATASETS, model.stages, model.stage_count, NULL, 0},
                      .cluster = {.executors = 1, .hosts = 1}}};
        cr_assert(setup_validate(&header.setup, NULL));
        const Judgement *judgement = oracle_judge(&header, &model.events, arena);
        for (int32_t i = 0; i < launches; i++) {
            const AttemptRecord *attempt = &judgement->attempts.items[i];
            if ((attempt->needed_by.stage != NONE) != needed[i]) {
                cr_assert_fail("seed %" PRIu64 ", event #%d: needed is %d", seed, attempt->launched_at,
                               needed[i]);
            }
            verdicts[needed[i]]++;
        }
    }
    cr_assert(verdicts[false] > 100 && verdicts[true] > 100);
}
