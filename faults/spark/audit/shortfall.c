// Spark can read a truncated file as an empty one and carry on. The only sign is in the record counts.
#include "faults/spark/audit/tracker.h"

#include <inttypes.h>

typedef struct {
    int64_t written, read; // by the last success of each partition
    bool known;            // every partition has them, and all its successes wrote as much
} Totals;

static Totals *total_records(const Tracker *tracker) {
    const LogTask *tasks = tracker->log->tasks.items;
    Totals *all = ARENA_NEW(tracker->arena, Totals, tracker->stages.count);
    for (int32_t i = 0; i < tracker->stages.count; i++) {
        const TrackedStage *stage = &tracker->stages.items[i];
        Totals *totals = &all[i];
        totals->known = !has_lookalikes(tracker, i);
        for (int32_t partition = 0; totals->known && partition < stage->partitions; partition++) {
            const int32_t task = stage->outputs[partition].last_success;
            const TaskMetrics *metrics = task != NONE ? tasks[task].metrics : NULL;
            totals->known = metrics &&
                            !__builtin_add_overflow(totals->written, metrics->records, &totals->written) &&
                            !__builtin_add_overflow(totals->read, metrics->records_read, &totals->read);
        }
    }
    for (int32_t task = 0; task < tracker->log->tasks.count; task++) {
        const TaskMetrics *last =
            tasks[task].metrics ? tasks[output_of(tracker, task)->last_success].metrics : NULL;
        if (last && last->records != tasks[task].metrics->records) {
            all[tracker->audit->tasks[task].id.stage].known = false;
        }
    }
    return all;
}

// NONE unless the stage is bound to read all that its parents wrote: limits, joins and caches may spare it.
static int64_t records_due(const Tracker *tracker, const LogStage *stage, const Totals *totals) {
    int64_t due = 0;
    for (int32_t i = 0; i < stage->parents.count; i++) {
        const ParentLink *link = &stage->parents.items[i];
        const Totals *parent = &totals[tracker->audit->graph_stages[link->stage]];
        if (!link->reads_all || link->behind != NONE || !parent->known ||
            __builtin_add_overflow(due, parent->written, &due)) {
            return NONE;
        }
    }
    return due;
}

void warn_of_shortfalls(const Tracker *tracker) {
    const Totals *totals = total_records(tracker);
    for (int32_t i = 0; i < tracker->stages.count; i++) {
        const LogStage *stage = &tracker->log->stages.items[tracker->audit->log_stages[i]];
        const int64_t due = records_due(tracker, stage, totals);
        if (totals[i].known && tracker->stages.items[i].ever_succeeded == stage->partitions &&
            totals[i].read < due) {
            spark_log_warn(tracker->log,
                           "stage %d read %" PRId64 " shuffle records of the %" PRId64
                           " written for it, so its result may be wrong",
                           stage->id, totals[i].read, due);
        }
    }
}
