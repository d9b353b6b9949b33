// One pass over a trace: start each rule, follow the events, then ask each rule what it could not see.
#include "faults/oracle/follow.h"
#include "faults/oracle/rules/rules.h"

static const struct {
    void (*start)(Judge *judge);
    const char *(*finish)(Judge *judge);
} RULES[ORACLE_RULE_COUNT] = {
#define RULE(constant, prefix, name, kind) {prefix##_start, prefix##_finish},
#include "faults/oracle/rules.def"
};

static void prepare(Judge *judge) {
    for (int32_t i = 0; i < judge->event_count; i++) {
        judge->launch_count += judge->events[i].type == EVENT_LAUNCH;
        judge->any_indeterminate |=
            judge->events[i].type == EVENT_TASK_SUCCEEDED && judge->events[i].digest != 0;
    }
    Arena *arena = judge->arena;
    judge->judgement = ARENA_NEW(arena, Judgement, 1);
    judge->judgement->attempts.items = ARENA_TAKE(arena, AttemptRecord, judge->launch_count);
    judge->judgement->attempts.capacity = judge->launch_count;
    judge->attempts = ARENA_TAKE(arena, Attempt, judge->launch_count);
    judge->executors_left = judge->cluster->executors;
    judge->executors = ARENA_NEW(arena, Executor, judge->executors_left);

    const Graph *graph = judge->graph;
    judge->datasets = ARENA_NEW(arena, Dataset, graph->dataset_count);
    for (int32_t i = 0; i < graph->dataset_count; i++) {
        judge->any_indeterminate |=
            graph->datasets[i].indeterminate || graph->datasets[i].declared_indeterminate;
    }
    judge->stages = ARENA_NEW(arena, Stage, graph->stage_count);
    for (int32_t i = 0; i < graph->stage_count; i++) {
        Stage *stage = &judge->stages[i];
        stage->graph = &graph->stages[i];
        stage->index = i;
        stage->last_read_at = stage->last_outdated_at = stage->last_stale_at = stage->marked_at = NONE;
    }
    task_sets_start(judge);
    wide_need_start(judge);
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        RULES[rule].start(judge);
    }
}

const char *lacking_launches(const Judge *judge) {
    return judge->launch_count > 0 || (judge->any_job && judge->run_ended) ? NULL : "launch events";
}

static const char *why_unfinished(const Judge *judge) {
    int32_t jobs_done = 0;
    for (int32_t i = 0; !judge->run_ended && i < judge->event_count; i++) {
        jobs_done += judge->events[i].type == EVENT_JOB_DONE;
    }
    if (judge->running.count > 0 && judge->judgement->status[RULE_PROGRESS] == RULE_NOT_JUDGED) {
        return arena_printf(judge->arena, "it stops in the middle of the job %s",
                            judge->running.items[0]->graph->name);
    }
    if (!judge->run_ended && !judge->any_job && judge->live > 0) {
        return "it stops while tasks are running";
    }
    if (!judge->run_ended && judge->header->source == SOURCE_SEAT && jobs_done < judge->graph->job_count) {
        return "it stops before its last job";
    }
    return NULL;
}

static void finish(Judge *judge) {
    Judgement *judgement = judge->judgement;
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        judge_lacks(judge, rule, RULES[rule].finish(judge));
        if (judgement->status[rule] != RULE_BROKEN) {
            judgement->status[rule] = judgement->lacking[rule] ? RULE_NOT_JUDGED : RULE_HELD;
        }
    }
    judgement->unfinished = why_unfinished(judge);
    if (judge->possible) {
        possible_finish(judge);
    }
}

Judgement *judge_events(const TraceHeader *header, const EventList *events, Design design, Retrial *retrial,
                        bool ask_if_possible, Arena *arena) {
    Judge judge = {.arena = arena,
                   .header = header,
                   .graph = &header->setup.graph,
                   .policy = &header->setup.policy,
                   .cluster = &header->setup.cluster,
                   .design = design,
                   .retrial = retrial,
                   .events = events->items,
                   .event_count = events->count,
                   .last_told_at = NONE,
                   .stored_at = NONE,
                   .block_lost_at = NONE,
                   .step_ended_at = NONE,
                   .search = 1};
    prepare(&judge);
    if (ask_if_possible) {
        possible_start(&judge);
    }
    for (; judge.now < events->count; judge.now++) {
        judge_follow(&judge, &events->items[judge.now]);
    }
    finish(&judge);
    g_clear_pointer(&judge.visited, g_hash_table_unref);
    return judge.judgement;
}

Judgement *oracle_judge_briefly(const TraceHeader *header, const EventList *events, Arena *arena) {
    return judge_events(header, events, header->setup.policy.design, NULL, false, arena);
}

const Judgement *oracle_judge(const TraceHeader *header, const EventList *events, Arena *arena) {
    // A log's reader has made what sense of it there is to make.
    Judgement *judgement =
        judge_events(header, events, header->setup.policy.design, NULL, header->source != SOURCE_LOG, arena);
    oracle_name_traits(header, events, judgement);
    return judgement;
}
