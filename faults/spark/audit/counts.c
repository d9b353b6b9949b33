// Spark can read a truncated file as an empty one, or mix two runs of a map task that differ, and carry on.
// The only sign is in the counts of shuffle records.
#include "faults/spark/audit/tracker.h"

#include <inttypes.h>

void count_written(Tracker *tracker, int32_t task) {
    const LogTask *tasks = tracker->log->tasks.items;
    const int32_t last = output_of(tracker, task)->last_success;
    Written *written = &stage_of_set(tracker, tasks[task].set)->written;
    written->unknown |= !tasks[task].counts_writes;
    if (written->unknown) {
        return;
    }
    const int64_t change = tasks[task].metrics->records - (last != NONE ? tasks[last].metrics->records : 0);
    written->unknown = __builtin_add_overflow(written->records, change, &written->records);
    written->varied |= last != NONE && change != 0;
    written->reran_at = tracker->audit->tasks[task].previous != NONE ? tracker->record : written->reran_at;
}

// What the tasks whose outputs count have read, and what their stage is bound to.
typedef struct {
    int64_t records;
    int32_t first_started_at;
    bool is_bound_to_all; // no cache or operator can have spared it any
    bool is_bound_to_once, is_likely_once;
} Reading;

static void apply_bounds(const LogStage *stage, Reading *reading) {
    reading->is_bound_to_once &= !stage->may_split_skew;
    reading->is_likely_once &= !stage->may_split_skew;
    for (int32_t i = 0; i < stage->parents.count; i++) {
        const ParentLink *link = &stage->parents.items[i];
        reading->is_bound_to_all &= link->reads_all && link->behind == NONE;
        reading->is_bound_to_once &= link->rereading == READS_AT_MOST_ONCE;
        reading->is_likely_once &= link->rereading != READS_ANY_NUMBER_OF_TIMES;
    }
}

static bool total_read(const Tracker *tracker, const TrackedStage *stage, Reading *reading) {
    *reading = (Reading){0, INT32_MAX, true, true, true};
    const LogStage *applied = NULL;
    for (int32_t partition = 0; partition < stage->partitions; partition++) {
        const int32_t task = stage->outputs[partition].registered;
        const LogTask *logged = &tracker->log->tasks.items[task];
        if (!logged->counts_reads ||
            __builtin_add_overflow(reading->records, logged->metrics->records_read, &reading->records)) {
            return false;
        }
        reading->first_started_at = MIN(reading->first_started_at, tracker->audit->tasks[task].started_at);
        if (audit_stage_of(tracker->audit, task) != applied) {
            applied = audit_stage_of(tracker->audit, task);
            apply_bounds(applied, reading);
        }
    }
    return true;
}

static Written total_written(const Tracker *tracker, const LogStage *stage) {
    Written total = {.unknown = !stage->all_parents_known || stage->parents.count == 0, .reran_at = NONE};
    for (int32_t i = 0; i < stage->parents.count; i++) {
        const int32_t index = tracker->audit->graph_stages[stage->parents.items[i].stage];
        const TrackedStage *parent = &tracker->stages.items[index];
        total.unknown |= parent->written.unknown || parent->ever_succeeded < parent->partitions ||
                         has_lookalikes(tracker, index) ||
                         __builtin_add_overflow(total.records, parent->written.records, &total.records);
        total.varied |= parent->written.varied;
        total.reran_at = MAX(total.reran_at, parent->written.reran_at);
    }
    return total;
}

void check_counts(Tracker *tracker, int32_t set) {
    const TrackedStage *stage = stage_of_set(tracker, set);
    const int32_t index = tracker->log->sets.items[set].stage;
    const LogStage *logged = &tracker->log->stages.items[index];
    const Written written = total_written(tracker, logged);
    Reading read;
    if (written.unknown || stage->missing > 0 || stage->partitions == 0 ||
        stage->partitions < logged->partitions || tracker->uses[index].miscounted ||
        has_lookalikes(tracker, tracker->audit->graph_stages[index]) || !total_read(tracker, stage, &read) ||
        read.records == written.records) {
        return;
    }
    const bool reran_midway = read.first_started_at < written.reran_at;
    const bool is_excess = read.records > written.records;
    const bool is_bound =
        is_excess ? read.is_bound_to_once || (read.is_likely_once && reran_midway) : read.is_bound_to_all;
    // Where runs of one map task wrote different numbers, or events are missing, the total is not certain.
    // Nor have the metrics of Spark 1 been checked.
    const bool is_proof =
        is_bound && !written.varied && !tracker->log->has_gaps && spark_log_is_from(tracker->log, "2");
    const bool is_suspect = is_bound ? reran_midway || !written.varied
                                     : reran_midway && !is_excess && !logged->joins_or_limits &&
                                           logged->parents.items[0].behind == NONE && read.is_likely_once;
    if (!is_proof && !is_suspect) {
        return;
    }
    tracker->uses[index].miscounted = true;
    Trace *trace = tracker->audit->trace;
    if (reran_midway && logged->parents.items[0].is_exchange) {
        *ARENA_PUSH(trace->arena, tracker->audit->mixed_stages) = index;
    }
    const char *title = stage_title(trace->arena, audit_first_stage(tracker->audit, logged));
    const char *counts = arena_printf(
        trace->arena, "stage %d%s read %" PRId64 " shuffle records of the %" PRId64 " written for it",
        logged->id, title ? ARENA_JOIN(trace->arena, " (", title, ")") : "", read.records, written.records);
    if (is_proof) {
        const char *message = ARENA_JOIN(trace->arena, counts, ", so its result is wrong");
        spark_log_warn(tracker->log, "%s", message);
        *ARENA_PUSH(tracker->arena, tracker->miscounts) = (Violation){
            .rule = RULE_SAME_RESULT, .event = trace->events.count - 1, .message = message, .attempt = NONE};
    } else {
        add_doubt(tracker, "%s, so its result may be wrong", counts);
    }
}
