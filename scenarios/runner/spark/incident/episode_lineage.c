// Stand-ins for Spark's stages: the same shuffles, caches and partition counts, over a few made-up records.
#include "faults/spark/log/indexes.h"
#include "scenarios/runner/spark/incident/episode.h"

enum {
    MAX_STAGE_RECORDS = 2 * 1000 * 1000
};

// A stage's own dataset, or one of its cached RDDs.
typedef struct {
    const char *name;
    int32_t stage; // the log's
    int32_t cache; // an RDD, or NONE
    int32_t partitions;
} Piece;

typedef struct {
    Episode *episode;
    Arena *arena;
    int32_t *reducers;  // for each of the trace's map stages
    int32_t *sightings; // likewise, the log's stage that stands for it
    ARENA_LIST(Piece) pieces;
} Lineage;

// The trace gives a ResultStage only the partitions that it was asked for, and none if it never started.
static int32_t partitions_of(const Lineage *lineage, int32_t log_stage) {
    const Audit *audit = lineage->episode->audit;
    const int32_t traced = audit->trace->header.setup.graph.stages[audit->graph_stages[log_stage]].partitions;
    return traced > 0 ? traced : CLAMP(audit->log->stages.items[log_stage].partitions, 1, MAX_STAGE_RECORDS);
}

// A shuffle is as wide as its widest reader; the others coalesce it.
static void size_shuffles(Lineage *lineage) {
    const Episode *episode = lineage->episode;
    for (int32_t i = episode->log->stages.count - 1; i >= 0; i--) {
        const LogStage *stage = &episode->log->stages.items[i];
        if (!episode->stages[i]) {
            continue;
        }
        lineage->sightings[episode->audit->graph_stages[i]] = i;
        for (int32_t j = 0; j < stage->parents.count; j++) {
            int32_t *reducers =
                &lineage->reducers[episode->audit->graph_stages[stage->parents.items[j].stage]];
            *reducers = MAX(*reducers, partitions_of(lineage, i));
        }
    }
}

static int32_t spark_id(const Lineage *lineage, int32_t stage) {
    return lineage->episode->log->stages.items[lineage->episode->audit->log_stages[stage]].id;
}

static const char *want_stage(Lineage *lineage, int32_t stage) {
    GraphStage *named = &lineage->episode->named[stage];
    if (!named->name) {
        named->name = arena_printf(lineage->arena, "stage%d", spark_id(lineage, stage));
        named->partitions = partitions_of(lineage, lineage->sightings[stage]);
        *ARENA_PUSH(lineage->arena, lineage->pieces) =
            (Piece){named->name, lineage->sightings[stage], NONE, named->partitions};
    }
    return named->name;
}

static const char *shuffle_name(const Lineage *lineage, int32_t stage) {
    return arena_printf(lineage->arena, "shuffle%d", spark_id(lineage, stage));
}

static const char *want_cache(Lineage *lineage, int32_t log_stage, const CacheLink *cache) {
    Episode *episode = lineage->episode;
    const char *name = arena_printf(lineage->arena, "cached%d", cache->rdd);
    if (indexes_find(episode->cache_indexes, cache->rdd) == NONE) {
        indexes_set(episode->cache_indexes, cache->rdd, episode->caches.count);
        *ARENA_PUSH(lineage->arena, episode->caches) = (GraphDataset){.name = name};
        *ARENA_PUSH(lineage->arena, lineage->pieces) =
            (Piece){name, log_stage, cache->rdd, MAX(cache->partitions, 1)};
    }
    return name;
}

static Node *add_dataset(const Lineage *lineage, Node *datasets, const char *name, const char *operator_name,
                         Node *input) {
    Node *dataset = node_add(lineage->arena, datasets, name, node_new_map(lineage->arena));
    node_add(lineage->arena, dataset, operator_name, input);
    return dataset;
}

static Node *add_step(const Lineage *lineage, Node *datasets, const Piece *piece, const char *operator_name,
                      Node *input, int32_t partitions) {
    const char *name = arena_printf(lineage->arena, "%s_%s", piece->name, operator_name);
    Node *dataset = add_dataset(lineage, datasets, name, operator_name, input);
    if (partitions != NONE) {
        node_add(lineage->arena, dataset, "partitions", node_new_integer(lineage->arena, partitions));
    }
    return node_new_string(lineage->arena, name);
}

// Returns how many partitions their union has: shuffles of one width line up, and anything else is strung
// out.
static int64_t list_inputs(Lineage *lineage, const Piece *piece, Node *inputs) {
    const LogStage *stage = &lineage->episode->log->stages.items[piece->stage];
    int64_t total = 0;
    int32_t width = 0;
    bool aligned = true;
    for (int32_t i = 0; i < stage->parents.count; i++) {
        const int32_t parent = lineage->episode->audit->graph_stages[stage->parents.items[i].stage];
        if (stage->parents.items[i].behind == piece->cache &&
            lineage->episode->stages[stage->parents.items[i].stage]) {
            want_stage(lineage, parent);
            node_append(lineage->arena, inputs,
                        node_new_string(lineage->arena, shuffle_name(lineage, parent)));
            aligned &= width == 0 || width == lineage->reducers[parent];
            width = lineage->reducers[parent];
            total += width;
        }
    }
    for (int32_t i = 0; i < stage->caches.count; i++) {
        const CacheLink *cache = &stage->caches.items[i];
        if (cache->behind == piece->cache) {
            node_append(lineage->arena, inputs,
                        node_new_string(lineage->arena, want_cache(lineage, piece->stage, cache)));
            aligned = false;
            total += MAX(cache->partitions, 1);
        }
    }
    return aligned ? width : total;
}

static Node *piece_input(Lineage *lineage, Node *datasets, const Piece *piece) {
    Node *inputs = node_new_list(lineage->arena);
    int64_t partitions = list_inputs(lineage, piece, inputs);
    if (partitions < piece->partitions) {
        // Beside a range, shuffles no longer line up.
        const int32_t lacking = piece->partitions - (int32_t)partitions;
        node_append(
            lineage->arena, inputs,
            add_step(lineage, datasets, piece, "range", node_new_integer(lineage->arena, lacking), lacking));
        partitions = inputs->children.count > 2 ? INT64_MAX : piece->partitions;
    }
    Node *input = inputs->children.count == 1 ? inputs->children.items[0]
                                              : add_step(lineage, datasets, piece, "union", inputs, NONE);
    return partitions > piece->partitions
               ? add_step(lineage, datasets, piece, "coalesce", input, piece->partitions)
               : input;
}

// An empty block is never fetched, so an output that is to be missed needs a record for each reducer.
static const char *keys_to_write(const Lineage *lineage, const Piece *piece, int32_t stage) {
    const int32_t reducers = lineage->reducers[stage];
    if (piece->cache != NONE || !lineage->episode->loses_a_file[stage] || reducers == 0) {
        return "array(0)";
    }
    const int32_t stride = (int32_t)((int64_t)reducers * piece->partitions / MAX_STAGE_RECORDS) + 1;
    return arena_printf(lineage->arena, "sequence(0, %d, %d)", reducers - 1, stride);
}

static void add_piece(Lineage *lineage, Node *datasets, Piece piece) {
    Arena *arena = lineage->arena;
    const int32_t stage = lineage->episode->audit->graph_stages[piece.stage];
    const LogStage *logged = &lineage->episode->log->stages.items[piece.stage];
    Node *dataset =
        add_dataset(lineage, datasets, piece.name, "mapPartitions", piece_input(lineage, datasets, &piece));
    node_add(arena, dataset, "explode", node_new_string(arena, keys_to_write(lineage, &piece, stage)));
    node_add(arena, dataset, "key", node_new_string(arena, "item"));
    if (piece.cache != NONE) {
        node_add(arena, dataset, "cache", node_new_bool(arena, true));
    } else if (logged->writes_shuffle) {
        if (logged->indeterminate) {
            node_add(arena, dataset, "value", node_new_string(arena, "floor(rand() * 1000000)"));
        }
        Node *shuffle = add_dataset(lineage, datasets, shuffle_name(lineage, stage), "partitionBy",
                                    node_new_string(arena, piece.name));
        node_add(arena, shuffle, "partitions", node_new_integer(arena, MAX(lineage->reducers[stage], 1)));
    }
}

// Spark SQL runs a map stage as a job of its own; a scenario needs an action on top of it.
static void add_job(Lineage *lineage, Node *datasets, Node *jobs, int32_t number) {
    const Episode *episode = lineage->episode;
    Arena *arena = lineage->arena;
    const int32_t final_stage = episode->log->jobs.items[episode->jobs.items[number]].final_stage;
    const int32_t stage = episode->audit->graph_stages[final_stage];
    int32_t next_piece = lineage->pieces.count;
    const char *counted = want_stage(lineage, stage);
    if (episode->log->stages.items[final_stage].writes_shuffle) {
        counted = shuffle_name(lineage, stage);
    } else {
        episode->named[stage].name = arena_printf(arena, "job%d", number);
    }
    while (next_piece < lineage->pieces.count) {
        add_piece(lineage, datasets, lineage->pieces.items[next_piece++]);
    }
    Node *job = node_append(arena, jobs, node_new_map(arena));
    node_add(arena, job, "count", node_new_string(arena, counted));
    if (number > 0 && episode->job_spans[episode->jobs.items[number]].started <
                          episode->job_spans[episode->jobs.items[number - 1]].ended) {
        node_add(arena, job, "concurrent", node_new_bool(arena, true));
    }
}

void episode_add_lineage(Episode *episode, Node *root) {
    Arena *arena = episode->arena;
    const int32_t stage_count = episode->audit->trace->header.setup.graph.stage_count;
    Lineage lineage = {
        episode, arena, ARENA_NEW(arena, int32_t, stage_count), ARENA_NEW(arena, int32_t, stage_count), {0}};
    size_shuffles(&lineage);
    Node *datasets = node_add(arena, root, "datasets", node_new_map(arena));
    Node *jobs = node_add(arena, root, "jobs", node_new_list(arena));
    for (int32_t number = 0; number < episode->jobs.count; number++) {
        add_job(&lineage, datasets, jobs, number);
    }
}
