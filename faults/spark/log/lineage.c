// Boils a stage's list of RDDs down to the shuffles that it reads and the caches in the way.
#include "engine/base/compare.h"
#include "engine/base/names.h"
#include "faults/spark/log/indexes.h"
#include "faults/spark/log/reader.h"

#include <string.h>

enum {
    // These bound the time that a strange log can take.
    MAX_READERS = 256, // of one RDD in one stage
    MAX_GUESSED_PARENTS = 64,
};

// How a stage gets to one of its RDDs.
typedef struct {
    bool reached;
    int32_t behind; // the nearest cached RDD on the way, itself included
    int32_t child;  // the position of the RDD that it is first reached from, or NONE
    bool shared;    // it is reached in several ways
    bool in_cache;  // one of those ways leads through a cached RDD
} Reach;

typedef struct {
    int32_t parent_rdd, child_rdd;
    int32_t child; // a position in the stage's list
} Edge;

// A stage's RDDs, arranged for look-ups.
typedef struct {
    const StageInfo *info;
    GHashTable *positions; // by RDD id
    Reach *reaches;
    ARENA_LIST(Edge) edges; // by parent
} Pipeline;

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left;
    const Edge *b = right;
    return a->parent_rdd != b->parent_rdd ? a->parent_rdd - b->parent_rdd : a->child_rdd - b->child_rdd;
}

// Walks down from the stage's own RDD, putting cached ones off, so that a way round a cache is found first.
static void walk_pipeline(Reader *reader, Pipeline *pipeline, LogStage *stage) {
    const RddInfo *rdds = pipeline->info->rdds.items;
    g_auto(GQueue) waiting = G_QUEUE_INIT;
    pipeline->reaches[0] = (Reach){.reached = true, .behind = NONE, .child = NONE};
    g_queue_push_head(&waiting, (void *)rdds);
    for (const RddInfo *rdd; (rdd = g_queue_pop_head(&waiting));) {
        Reach *reach = &pipeline->reaches[rdd - rdds];
        if (rdd->cached) {
            *ARENA_PUSH(reader->log->arena, stage->caches) =
                (CacheLink){rdd->id, rdd->partitions, reach->behind};
            reach->behind = rdd->id;
        }
        for (int32_t i = 0; i < rdd->parents.count; i++) {
            *ARENA_PUSH(reader->line_arena, pipeline->edges) =
                (Edge){rdd->parents.items[i], rdd->id, (int32_t)(rdd - rdds)};
            const int32_t parent = indexes_find(pipeline->positions, rdd->parents.items[i]);
            if (parent != NONE && pipeline->reaches[parent].reached) {
                pipeline->reaches[parent].shared = true;
            } else if (parent != NONE) {
                pipeline->reaches[parent] =
                    (Reach){.reached = true, .behind = reach->behind, .child = (int32_t)(rdd - rdds)};
                (rdds[parent].cached ? g_queue_push_tail : g_queue_push_head)(&waiting,
                                                                              (void *)&rdds[parent]);
            }
        }
    }
    if (pipeline->edges.count > 0) {
        qsort(pipeline->edges.items, pipeline->edges.count, sizeof(Edge), compare_edges);
    }
}

static void mark_cached_lineage(Pipeline *pipeline) {
    const RddInfo *rdds = pipeline->info->rdds.items;
    g_auto(GQueue) waiting = G_QUEUE_INIT;
    for (int32_t i = 0; i < pipeline->info->rdds.count; i++) {
        if (rdds[i].cached) {
            pipeline->reaches[i].in_cache = true;
            g_queue_push_head(&waiting, (void *)&rdds[i]);
        }
    }
    for (const RddInfo *rdd; (rdd = g_queue_pop_head(&waiting));) {
        for (int32_t i = 0; i < rdd->parents.count; i++) {
            const int32_t parent = indexes_find(pipeline->positions, rdd->parents.items[i]);
            if (parent != NONE && !pipeline->reaches[parent].in_cache) {
                pipeline->reaches[parent].in_cache = true;
                g_queue_push_head(&waiting, (void *)&rdds[parent]);
            }
        }
    }
}

static int32_t first_edge_from(const Pipeline *pipeline, int32_t parent_rdd) {
    int32_t low = 0;
    for (int32_t high = pipeline->edges.count; low < high;) {
        const int32_t middle = low + (high - low) / 2;
        if (pipeline->edges.items[middle].parent_rdd < parent_rdd) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// These operators fill a map or a sorter from the shuffle before they give their first record.
static bool drains_its_input(const RddInfo *rdd) {
    static const char *const OPERATORS[] = {"reduceByKey ", "foldByKey ",  "aggregateByKey ", "combineByKey",
                                            "groupByKey ",  "groupBy ",    "distinct ",       "sortByKey ",
                                            "sortBy ",      "countByKey ", "countByValue "};
    bool drains = strcmp(rdd->name, "CoGroupedRDD") == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++) {
        drains |= strcmp(rdd->name, "ShuffledRDD") == 0 && g_str_has_prefix(rdd->call_site, OPERATORS[i]);
    }
    return drains;
}

// Follows a shuffle's records from the RDD that reads them to the stage's own.
static Rereading rereading_from(const Pipeline *pipeline, int32_t position) {
    static const char *const READERS[] = {"ShuffledRDD", "ShuffledRowRDD", "CoGroupedRDD", "SubtractedRDD"};
    static const char *const READ_ONCE[] = {"MapPartitionsRDD",
                                            "PythonRDD",
                                            "PairwiseRDD",
                                            "SQLExecutionRDD",
                                            "ZippedPartitionsRDD2",
                                            "UnionRDD",
                                            "PartitionerAwareUnionRDD",
                                            "CoalescedRDD",
                                            "CoGroupedRDD",
                                            "MapPartitionsWithEvaluatorRDD"};
    const RddInfo *rdds = pipeline->info->rdds.items;
    // Readers of columns count batches on one side and rows on the other.
    if (find_name(rdds[position].name, READERS, G_N_ELEMENTS(READERS)) == NONE) {
        return READS_ANY_NUMBER_OF_TIMES;
    }
    Rereading rereading = READS_AT_MOST_ONCE;
    for (int32_t child; (child = pipeline->reaches[position].child) != NONE; position = child) {
        const bool is_known = find_name(rdds[child].name, READ_ONCE, G_N_ELEMENTS(READ_ONCE)) != NONE;
        if (pipeline->reaches[position].shared ||
            (!is_known &&
             (rdds[child].parents.count > 1 || rdds[child].partitions != rdds[position].partitions))) {
            return READS_ANY_NUMBER_OF_TIMES;
        }
        rereading = is_known ? rereading : READS_PROBABLY_ONCE;
    }
    return rereading;
}

// Where a stage has several shuffles of one RDD, the log does not say which reader has which. They are dealt
// out in order, this one being number `rank`.
static ParentLink link_parent(const Pipeline *pipeline, const LogStage *stage, int32_t parent_rdd,
                              int32_t rank) {
    ParentLink link = {.reader = NONE, .behind = NONE, .side = rank};
    // Where the stage also has that RDD itself, only some of its children can be reading the shuffle.
    const bool also_narrow = indexes_find(pipeline->positions, parent_rdd) != NONE;
    int32_t readers = 0;
    for (int32_t i = first_edge_from(pipeline, parent_rdd);
         i < pipeline->edges.count && pipeline->edges.items[i].parent_rdd == parent_rdd &&
         readers < MAX_READERS;
         i++) {
        const int32_t child = pipeline->edges.items[i].child;
        const RddInfo *rdd = &pipeline->info->rdds.items[child];
        if (also_narrow && !strstr(rdd->name, "Shuffled") && !strstr(rdd->name, "CoGrouped")) {
            continue;
        }
        if (readers++ <= rank) {
            link.side = rdd->id == link.reader ? link.side + 1 : 0;
            link.reader = rdd->id;
            link.is_exchange = is_exchange_reader(rdd);
        }
        link.reads_all = readers == 1 && drains_its_input(rdd) && rdd->partitions == stage->partitions;
        link.rereading = readers == 1 ? rereading_from(pipeline, child) : READS_ANY_NUMBER_OF_TIMES;
        link.behind = MAX(link.behind, pipeline->reaches[child].behind);
        link.in_cache |= pipeline->reaches[child].in_cache;
    }
    link.side += readers > 0 ? MAX(rank + 1 - readers, 0) : 0;
    return link;
}

static void link_parents(Reader *reader, const StageInfo *info, int32_t index) {
    g_autoptr(GHashTable) positions = indexes_new();
    for (int32_t i = 0; i < info->rdds.count; i++) {
        indexes_set(positions, info->rdds.items[i].id, i);
    }
    Pipeline pipeline = {info, positions, ARENA_NEW(reader->line_arena, Reach, info->rdds.count), {0}};
    LogStage *stages = reader->log->stages.items;
    LogStage *stage = &stages[index];
    walk_pipeline(reader, &pipeline, stage);
    mark_cached_lineage(&pipeline);
    g_autoptr(GHashTable) ranks = indexes_new();
    stage->parents.items = ARENA_NEW(reader->log->arena, ParentLink, info->parents.count);
    for (int32_t i = 0; i < info->parents.count; i++) {
        const int32_t parent = indexes_find(reader->stage_indexes, info->parents.items[i]);
        // Spark numbers parents first, and holding to that rules out cycles.
        if (parent != NONE && stages[parent].described && stages[parent].id < stage->id) {
            stages[parent].writes_shuffle = true;
            const int32_t rank = indexes_find(ranks, stages[parent].rdd) + 1;
            indexes_set(ranks, stages[parent].rdd, rank);
            ParentLink *link = &stage->parents.items[stage->parents.count++];
            *link = link_parent(&pipeline, stage, stages[parent].rdd, rank);
            link->stage = parent;
            stages[parent].writes_exchange |= link->is_exchange;
            if (link->is_exchange && stages[parent].may_count_batches) {
                link->rereading = READS_ANY_NUMBER_OF_TIMES;
            }
        }
    }
    stage->all_parents_known = stage->parents.count == info->parents.count;
    stage->may_split_skew &= stage->parents.count > 1;
}

static int compare_stage_ids(const void *left, const void *right, void *context) {
    const LogStage *stages = context;
    return COMPARE(stages[*(const int32_t *)left].id, stages[*(const int32_t *)right].id);
}

// Any earlier stage of the job may be a parent, the nearest first.
static void guess_parents(Reader *reader, const IndexList *listed) {
    LogStage *stages = reader->log->stages.items;
    int32_t *order = arena_copy(reader->line_arena, listed->items, sizeof(int32_t) * (size_t)listed->count);
    qsort_r(order, listed->count, sizeof(int32_t), compare_stage_ids, stages);
    for (int32_t i = 1; i < listed->count; i++) {
        LogStage *stage = &stages[order[i]];
        stages[order[i - 1]].writes_shuffle = true;
        const bool is_new = stage->parents.count == 0;
        for (int32_t j = i - 1; is_new && j >= MAX(i - MAX_GUESSED_PARENTS, 0); j--) {
            if (order[j] != order[i]) {
                *ARENA_PUSH(reader->log->arena, stage->parents) =
                    (ParentLink){.stage = order[j], .reader = NONE, .behind = NONE, .guessed = true};
            }
        }
    }
}

static void describe_stage(Reader *reader, const StageInfo *info, LogStage *stage) {
    stage->described = true;
    stage->call_site = scrub_call_site(reader, info->name);
    stage->partitions = info->task_count;
    list_operators(reader, info, stage);
    for (int32_t i = 0; i < info->rdds.count; i++) {
        stage->barrier |= info->rdds.items[i].barrier;
    }
    if (info->rdds.count > 0) {
        const RddInfo *own = &info->rdds.items[0];
        stage->rdd = own->id;
        stage->partitions = MAX(own->partitions, info->task_count);
        stage->indeterminate = own->indeterminate;
        stage->determinism_known = own->determinism_known;
    }
}

IndexList read_stages(Reader *reader) {
    const StageInfo *infos = reader->fields.stages.items;
    const int32_t count = reader->fields.stages.count;
    IndexList listed = {ARENA_NEW(reader->log->arena, int32_t, count), count, count};
    bool *is_new = ARENA_NEW(reader->line_arena, bool, count);
    IndexList added = {0};
    bool names_parents = count < 2;
    for (int32_t i = 0; i < count; i++) {
        listed.items[i] = stage_index(reader, infos[i].id);
        LogStage *stage = &reader->log->stages.items[listed.items[i]];
        is_new[i] = !stage->described;
        if (is_new[i]) {
            describe_stage(reader, &infos[i], stage);
            *ARENA_PUSH(reader->line_arena, added) = listed.items[i];
        }
        names_parents |= infos[i].names_parents;
    }
    for (int32_t i = 0; i < count; i++) {
        if (is_new[i] && infos[i].rdds.count > 0) {
            link_parents(reader, &infos[i], listed.items[i]);
        }
    }
    if (!names_parents) {
        reader->log->lacks_parents = true;
        guess_parents(reader, &listed);
    }
    adopt_stages(reader, &added);
    return listed;
}
