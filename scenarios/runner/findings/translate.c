#include "scenarios/runner/findings/translate.h"

#include "engine/model/shuffle_reader.h"

typedef struct {
    const Graph *from;
    const Graph *to;
    const Cluster *cluster;
    int32_t dropped_job;
    bool lost; // the fault names something that is gone
} Translator;

static int32_t found_or_lost(Translator *translator, int32_t index) {
    translator->lost |= index == NONE;
    return index;
}

static int32_t find_job(const Translator *translator, int32_t job) {
    if (translator->dropped_job == NONE || job < translator->dropped_job) {
        return job;
    }
    return job == translator->dropped_job ? NONE : job - 1;
}

static int32_t find_dataset(const Translator *translator, int32_t dataset) {
    for (int32_t i = 0; i < translator->to->dataset_count; i++) {
        if (g_str_equal(translator->to->datasets[i].name, translator->from->datasets[dataset].name)) {
            return i;
        }
    }
    return NONE;
}

// A map stage is known by the dataset that it writes and the one that reads it. Either may be gone.
static int32_t likeness(const Translator *translator, int32_t before, int32_t after) {
    const GraphStage *old = &translator->from->stages[before];
    const GraphStage *new = &translator->to->stages[after];
    if (old->kind != new->kind) {
        return 0;
    }
    const GraphDataset *old_reader = shuffle_reader(translator->from, before);
    const GraphDataset *new_reader = shuffle_reader(translator->to, after);
    return g_str_equal(translator->from->datasets[old->dataset].name,
                       translator->to->datasets[new->dataset].name) +
           (old_reader && new_reader && g_str_equal(old_reader->name, new_reader->name)) +
           g_str_equal(old->name, new->name);
}

static int32_t find_stage(const Translator *translator, int32_t stage) {
    for (int32_t job = 0; job < translator->from->job_count; job++) {
        if (translator->from->jobs[job].stage == stage) {
            return find_job(translator, job) == NONE ? NONE
                                                     : translator->to->jobs[find_job(translator, job)].stage;
        }
    }
    int32_t best = NONE;
    for (int32_t i = 0, most = 0; i < translator->to->stage_count; i++) {
        if (likeness(translator, stage, i) > most) {
            most = likeness(translator, stage, i);
            best = i;
        }
    }
    return best;
}

static void clamp_set(PartitionSet *set, int32_t partitions) {
    int32_t *items = (int32_t *)set->items; // the copy's own
    while (set->count > 1 && items[set->count - 1] >= partitions) {
        set->count--;
    }
    if (set->count == 1) {
        items[0] = MIN(items[0], partitions - 1);
    }
}

static void translate_moment(Translator *translator, Moment *moment) {
    TaskId *task = &moment->task;
    if (task->stage != NONE) {
        task->stage = found_or_lost(translator, find_stage(translator, task->stage));
    }
    if (task->stage != NONE) {
        task->partition = MIN(task->partition, translator->to->stages[task->stage].partitions - 1);
    }
    if (moment->job != NONE) {
        moment->job = found_or_lost(translator, find_job(translator, moment->job));
    }
    moment->executor = MIN(moment->executor, translator->cluster->executors - 1);
}

static void translate_fault(Translator *translator, Fault *fault) {
    const Graph *graph = translator->to;
    if (fault->stage != NONE) {
        fault->stage = found_or_lost(translator, find_stage(translator, fault->stage));
    }
    if (fault->stage != NONE) {
        const GraphDataset *reader = shuffle_reader(graph, fault->stage);
        clamp_set(&fault->partitions, graph->stages[fault->stage].partitions);
        clamp_set(&fault->reducers, reader ? reader->partitions : 1);
    }
    if (fault->dataset != NONE) {
        fault->dataset = found_or_lost(translator, find_dataset(translator, fault->dataset));
    }
    if (fault->dataset != NONE) {
        translator->lost |= !graph->datasets[fault->dataset].cached;
        clamp_set(&fault->partitions, graph->datasets[fault->dataset].partitions);
    }
    if (fault->job != NONE) {
        fault->job = found_or_lost(translator, find_job(translator, fault->job));
    }
    fault->executor = MIN(fault->executor, translator->cluster->executors - 1);
    fault->host = MIN(fault->host, translator->cluster->hosts - 1);
    translate_moment(translator, &fault->at);
    // A hold whose end is gone can still last for as long as anything moves.
    Translator for_until = *translator;
    translate_moment(&for_until, &fault->until);
    if (for_until.lost) {
        fault->until = moment_of_kind(MOMENT_JOB_DONE);
        fault->until.job = graph->job_count - 1;
    }
}

Schedule schedule_translate(Schedule schedule, const Setup *from, const Setup *to, int32_t dropped_job,
                            Arena *arena) {
    Schedule translated = schedule_copy(arena, schedule, 0);
    for (int32_t i = translated.count - 1; i >= 0; i--) {
        Translator translator = {&from->graph, &to->graph, &to->cluster, dropped_job, false};
        translate_fault(&translator, &translated.faults[i]);
        if (translator.lost) {
            schedule_remove(&translated, i);
        }
    }
    return translated;
}
