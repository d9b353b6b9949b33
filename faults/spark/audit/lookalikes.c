// One stage may read several shuffles of one RDD, which the lineage cannot tell apart. Their tasks can.
#include "faults/spark/audit/tracker.h"
#include "faults/spark/log/indexes.h"

enum {
    MAX_LOOKALIKES = 64
};

// Swapping a link of each joins two rings.
static void join_lookalikes(TrackedStage *stages, int32_t a, int32_t b) {
    int32_t size = 0;
    for (int side = 0; side < 2; side++) {
        int32_t member = side ? b : a;
        do {
            if (member == (side ? a : b) || ++size > MAX_LOOKALIKES) {
                return;
            }
            member = stages[member].lookalike;
        } while (member != (side ? b : a));
    }
    const int32_t next = stages[a].lookalike;
    stages[a].lookalike = stages[b].lookalike;
    stages[b].lookalike = next;
}

void find_lookalikes(Tracker *tracker) {
    const SparkLog *log = tracker->log;
    const int32_t *shuffles = tracker->audit->graph_stages;
    TrackedStage *stages = tracker->stages.items;
    tracker->has_twin = ARENA_NEW(tracker->arena, bool, log->stages.count);
    g_autoptr(GHashTable) seen = indexes_new();
    for (int32_t stage = 0; stage < log->stages.count; stage++) {
        const LogStage *child = &log->stages.items[stage];
        g_hash_table_remove_all(seen);
        for (int32_t i = 0; i < child->parents.count; i++) {
            const int32_t parent = child->parents.items[i].stage;
            const int32_t twin = indexes_find(seen, log->stages.items[parent].rdd);
            if (twin != NONE && stages[shuffles[twin]].partitions == stages[shuffles[parent]].partitions) {
                join_lookalikes(stages, shuffles[twin], shuffles[parent]);
                tracker->has_twin[twin] = tracker->has_twin[parent] = true;
            }
            indexes_set(seen, log->stages.items[parent].rdd, parent);
        }
    }
}

static bool lacks_just_these(const Tracker *tracker, const TrackedStage *stage, int32_t set) {
    const IndexList *tasks = &tracker->sets[set].tasks;
    bool fits = stage->missing == tracker->log->sets.items[set].task_count;
    fits &= stage->submitted_as == NONE || tracker->uses[stage->submitted_as].running_jobs <= 0;
    for (int32_t i = 0; fits && i < tasks->count; i++) {
        const int32_t partition = tracker->log->tasks.items[tasks->items[i]].partition;
        fits = partition == NONE || stage->outputs[partition].registered == NONE;
    }
    return fits;
}

// A stage with no twin shows which shuffle its reader has, and that holds for the jobs to come.
static void correct_shuffle(Tracker *tracker, int32_t logged, int32_t right) {
    int32_t *shuffles = tracker->audit->graph_stages;
    const int32_t wrong = shuffles[logged];
    for (int32_t i = 0; wrong != right && !tracker->has_twin[logged] && i < tracker->log->stages.count; i++) {
        const bool to_come = tracker->uses[i].running_jobs == NONE && tracker->uses[i].latest_set == NONE;
        if (to_come && (shuffles[i] == wrong || shuffles[i] == right)) {
            shuffles[i] = shuffles[i] == wrong ? right : wrong;
        }
    }
    shuffles[logged] = right;
}

// Where the lineage leaves open which of an RDD's shuffles a stage writes, the tasks that it is given tell.
void resolve_lookalike(Tracker *tracker, int32_t set) {
    const int32_t logged = tracker->log->sets.items[set].stage;
    const int32_t shuffle = tracker->audit->graph_stages[logged];
    const TrackedStage *stages = tracker->stages.items;
    if (tracker->uses[logged].first_set != set || !has_lookalikes(tracker, shuffle)) {
        return;
    }
    int32_t candidate = shuffle;
    do {
        if (lacks_just_these(tracker, &stages[candidate], set)) {
            correct_shuffle(tracker, logged, candidate);
            return;
        }
        candidate = stages[candidate].lookalike;
    } while (candidate != shuffle);
}

// So does a fetch failure, which names one of the shuffle's own tasks.
void resolve_parent(Tracker *tracker, int32_t reader, int32_t named) {
    const LogStage *child = audit_stage_of(tracker->audit, reader);
    const int32_t shuffle = tracker->audit->tasks[named].id.stage;
    int32_t mistaken = NONE;
    for (int32_t i = 0; i < child->parents.count; i++) {
        const int32_t parent = child->parents.items[i].stage;
        const int32_t taken_for = tracker->audit->graph_stages[parent];
        if (taken_for == shuffle) {
            return;
        }
        for (int32_t other = shuffle; (other = tracker->stages.items[other].lookalike) != shuffle;) {
            mistaken = other == taken_for && tracker->uses[parent].latest_set == NONE ? parent : mistaken;
        }
    }
    if (mistaken != NONE) {
        correct_shuffle(tracker, mistaken, shuffle);
    }
}
