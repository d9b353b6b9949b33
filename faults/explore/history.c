// Reads a trace once, in order. An event told to the scheduler opens an exchange, and the commands up to the
// next such event are its answer. The scheduler may be a broken one, so an event or a command about an
// attempt that was never launched is passed over.
#include "faults/explore/history.h"

#include "engine/base/random.h"

#include <string.h>

_Static_assert(EVENT_TYPE_COUNT <= 64 && REASON_COUNT <= 32, "an answer is a set of each");

const char *const PATH_NAMES[PATH_COUNT] = {
    [PATH_TASK_FAILURE] = "task_failure",
    [PATH_FETCH_FAILURE] = "fetch_failure",
    [PATH_STALE_FETCH_FAILURE] = "stale_fetch_failure",
    [PATH_FOUND_MISSING] = "loss_found_by_check",
    [PATH_COLLATERAL] = "collateral_loss",
    [PATH_OUTPUT_LOST_WITH_EXECUTOR] = "output_lost_with_executor",
    [PATH_RECOMPUTATION] = "recomputation",
    [PATH_ROLLBACK] = "rollback",
    [PATH_CACHE_MISS] = "cache_miss",
    [PATH_FAILED_LAUNCH] = "failed_launch",
    [PATH_SILENT_EXECUTOR] = "silent_executor",
    [PATH_ZOMBIE_REPORT] = "zombie_report",
    [PATH_SPECULATIVE_WIN] = "speculative_win",
    [PATH_COMMIT_DENIED] = "commit_denied",
    [PATH_ABORT_TASK_FAILURES] = "abort_on_task_failures",
    [PATH_ABORT_STAGE_ATTEMPTS] = "abort_on_stage_attempts",
    [PATH_ABORT_NO_EXECUTORS] = "abort_without_executors",
    [PATH_ABORT_CANCELLED] = "abort_on_cancel",
};

enum {
    MANY = 3,            // counts above this are one situation
    FIRST_CAPACITY = 128 // spares most runs any regrowing
};

// What may go on around an attempt.
typedef enum {
    DISTURBANCE_TASK_FAILURE,
    DISTURBANCE_FETCH_FAILURE,
    DISTURBANCE_EXECUTOR_LOSS,
    DISTURBANCE_UNREGISTER,
    DISTURBANCE_SPECULATION,
    DISTURBANCE_REPAIR,

    DISTURBANCE_COUNT
} Disturbance;

typedef struct {
    int32_t latest;     // index of an attempt, or NONE
    int32_t registered; // likewise
    int32_t lost;       // the same for the copy that was unregistered last
    int32_t failed;     // and for the attempt that failed last
} PartitionHistory;

typedef struct {
    PartitionHistory *partitions;
    int32_t registered;
    int32_t attempts;
    uint32_t digest; // its part of `progress`
} StageHistory;

typedef struct {
    const Setup *setup;
    const uint32_t *stage_labels;
    Arena *arena;
    History history;
    StageHistory *stages;
    int32_t *first_unlost; // incarnation, by executor
    int32_t last_disturbance[DISTURBANCE_COUNT];
    int32_t now;
    int32_t checks, repairs, aborts, running_jobs;
    uint32_t progress; // a hash of all stages
    uint32_t news;
    uint32_t label; // of the stage that the news is about
    uint32_t setbacks;
    uint64_t answer;  // a bit for each type of command
    uint32_t reasons; // that they gave
} Reader;

static void reach(Reader *reader, RecoveryPath path) {
    reader->history.paths |= 1U << (unsigned)path;
}

static uint32_t label_of(const Reader *reader, int32_t stage) {
    return reader->stage_labels ? reader->stage_labels[stage] : (uint32_t)stage;
}

static PartitionHistory *partition_of(const Reader *reader, TaskId task) {
    return &reader->stages[task.stage].partitions[task.partition];
}

static int32_t find_attempt(const Reader *reader, TaskId task) {
    const PastAttempt *attempts = reader->history.attempts.items;
    int32_t index = partition_of(reader, task)->latest;
    while (index != NONE && attempts[index].task.attempt != task.attempt) {
        index = attempts[index].earlier;
    }
    return index;
}

static bool is_zombie(const Reader *reader, const PastAttempt *attempt) {
    return attempt->incarnation < reader->first_unlost[attempt->executor];
}

static bool has_live_twin(const Reader *reader, const PastAttempt *attempt) {
    const PastAttempt *attempts = reader->history.attempts.items;
    int32_t index = partition_of(reader, attempt->task)->latest;
    for (int32_t left = MANY; index != NONE && left > 0; index = attempts[index].earlier, left--) {
        if (&attempts[index] != attempt && attempts[index].ended == NONE &&
            !is_zombie(reader, &attempts[index])) {
            return true;
        }
    }
    return false;
}

static void update_progress(Reader *reader, int32_t index) {
    StageHistory *stage = &reader->stages[index];
    const uint32_t share =
        (stage->registered > 0) + (stage->registered == reader->setup->graph.stages[index].partitions);
    reader->progress ^= stage->digest;
    stage->digest =
        hash_step(hash_step(1, (uint32_t)index), share << 4U | (uint32_t)MIN(stage->attempts, MANY));
    reader->progress ^= stage->digest;
}

static void end_attempt(Reader *reader, PastAttempt *attempt, EventType how) {
    if (attempt->ended == NONE) {
        attempt->ended = reader->now;
        uint32_t disturbances = 0;
        for (unsigned disturbance = 0; disturbance < DISTURBANCE_COUNT; disturbance++) {
            disturbances |= (uint32_t)(reader->last_disturbance[disturbance] > attempt->launched)
                            << disturbance;
        }
        attempt->situation = hash_step(attempt->situation, disturbances << 8U | how);
    }
}

static uint32_t pack(uint32_t bits, bool flag) {
    return bits << 1U | flag;
}

static uint32_t standing_of(const Reader *reader, const PastAttempt *attempt) {
    uint32_t bits = reader->setup->graph.stages[attempt->task.stage].kind == STAGE_MAP;
    bits = pack(bits, partition_of(reader, attempt->task)->failed != NONE);
    bits = pack(bits, partition_of(reader, attempt->task)->lost != NONE);
    bits = pack(bits, attempt->speculative);
    bits = pack(bits, attempt->cancelled);
    bits = pack(bits, attempt->reported);
    bits = pack(bits, is_zombie(reader, attempt));
    bits = pack(bits, has_live_twin(reader, attempt));
    bits = pack(bits, partition_of(reader, attempt->task)->registered != NONE);
    return pack(bits, attempt->stage_attempt != reader->stages[attempt->task.stage].attempts);
}

static uint32_t hear_fetch_failure(Reader *reader, const Event *event) {
    const int32_t registered = partition_of(reader, event->copy)->registered;
    const bool replaced =
        registered != NONE && reader->history.attempts.items[registered].task.attempt != event->copy.attempt;
    reach(reader, replaced ? PATH_STALE_FETCH_FAILURE : PATH_FETCH_FAILURE);
    reader->last_disturbance[DISTURBANCE_FETCH_FAILURE] = reader->now;
    reader->setbacks |= SETBACK_LOST_OUTPUT | (replaced ? SETBACK_LATE_NEWS : 0);
    return pack(replaced, registered == NONE);
}

static uint32_t hear_from_task(Reader *reader, const Event *event, Exchange *exchange) {
    exchange->attempt = find_attempt(reader, event->task);
    if (exchange->attempt == NONE) {
        return 0;
    }
    PastAttempt *attempt = &reader->history.attempts.items[exchange->attempt];
    uint32_t news = standing_of(reader, attempt);
    const bool expected = event->type == EVENT_LAUNCH_FAILED ||
                          (event->type == EVENT_TASK_FAILED && event->reason == REASON_CANCELLED);
    if (attempt->reported || (!expected && (attempt->cancelled || is_zombie(reader, attempt)))) {
        reader->setbacks |= SETBACK_LATE_NEWS;
    }
    reader->label = label_of(reader, event->task.stage);
    if (event->type == EVENT_COMMIT_REQUESTED) {
        return news;
    }
    if (event->type != EVENT_LAUNCH_FAILED && is_zombie(reader, attempt)) {
        reach(reader, PATH_ZOMBIE_REPORT);
    }
    end_attempt(reader, attempt, event->type);
    attempt->reported = true;
    if (event->type == EVENT_FETCH_FAILED) {
        news |= hear_fetch_failure(reader, event) << 16U;
    } else if (event->type == EVENT_CACHE_MISSED) {
        reach(reader, PATH_CACHE_MISS);
        reader->setbacks |= SETBACK_CACHE_MISS;
    } else if (event->type == EVENT_TASK_FAILED && event->reason != REASON_CANCELLED) {
        reach(reader, event->reason == REASON_COMMIT_DENIED ? PATH_COMMIT_DENIED : PATH_TASK_FAILURE);
        reader->last_disturbance[DISTURBANCE_TASK_FAILURE] = reader->now;
        news |= (uint32_t)(event->reason == REASON_COMMIT_DENIED) << 16U;
        if (event->reason != REASON_COMMIT_DENIED) {
            reader->setbacks |= SETBACK_TASK_FAILURE;
            partition_of(reader, event->task)->failed = exchange->attempt;
        }
    }
    return news;
}

static uint32_t hear_of_loss(Reader *reader, const Event *event) {
    int32_t *first_unlost = &reader->first_unlost[event->executor];
    const bool known = event->incarnation < *first_unlost;
    *first_unlost = MAX(*first_unlost, event->incarnation + 1);
    reader->last_disturbance[DISTURBANCE_EXECUTOR_LOSS] = reader->now;
    reader->setbacks |= SETBACK_LOST_EXECUTOR;
    return event->type == EVENT_EXECUTOR_LOST ? pack(pack(known, event->replaced), event->files_lost) : known;
}

static uint32_t hear(Reader *reader, const Event *event, Exchange *exchange) {
    switch (event->type) {
    case EVENT_TASK_SUCCEEDED:
    case EVENT_TASK_FAILED:
    case EVENT_FETCH_FAILED:
    case EVENT_CACHE_MISSED:
    case EVENT_COMMIT_REQUESTED:
        return hear_from_task(reader, event, exchange);
    case EVENT_LAUNCH_FAILED:
        reach(reader, PATH_FAILED_LAUNCH);
        hear_from_task(reader, event, exchange);
        return hear_of_loss(reader, event);
    case EVENT_EXECUTOR_SILENT:
        reach(reader, PATH_SILENT_EXECUTOR);
        return hear_of_loss(reader, event);
    case EVENT_EXECUTOR_LOST:
        return hear_of_loss(reader, event);
    case EVENT_OUTPUTS_CHECKED:
        reader->checks -= reader->checks > 0;
        reader->setbacks |= event->count > 0 ? SETBACK_LOST_OUTPUT : 0;
        return event->count > 0;
    case EVENT_JOB_SUBMITTED:
        reader->running_jobs++;
        reader->label = label_of(reader, event->task.stage);
        return event->count > 0;
    case EVENT_JOB_CANCELLED:
        reader->setbacks |= SETBACK_CANCELLED_JOB;
        return 0;
    case EVENT_EXECUTOR_LEAVING:
        reader->setbacks |= SETBACK_LEAVING_EXECUTOR;
        return 0;
    case EVENT_SPECULATE:
        reader->setbacks |= SETBACK_SPECULATION;
        return 0;
    default:
        return 0;
    }
}

static void close_exchange(Reader *reader) {
    if (reader->history.exchanges.count > 0) {
        Exchange *exchange = &reader->history.exchanges.items[reader->history.exchanges.count - 1];
        exchange->situation =
            hash_step(hash_step(reader->news, (uint32_t)random_mix(reader->answer)), reader->reasons);
        exchange->state =
            hash_step(exchange->situation, reader->stage_labels ? reader->label : reader->progress);
        exchange->setbacks = reader->setbacks;
    }
}

static void open_exchange(Reader *reader, const Event *event) {
    close_exchange(reader);
    Exchange *exchange = ARENA_PUSH(reader->arena, reader->history.exchanges);
    *exchange = (Exchange){.event = reader->now, .attempt = NONE};
    const uint32_t backdrop =
        pack(pack(pack(event->type, reader->checks > 0), reader->repairs > 0), reader->aborts > 0);
    reader->label = reader->setbacks = 0;
    const uint32_t news = hear(reader, event, exchange); // first, since it counts a job that starts
    reader->news = hash_step(hash_step(1, pack(backdrop, reader->running_jobs > 1)), news);
    reader->answer = reader->reasons = 0;
}

static void take_launch(Reader *reader, const Event *event) {
    PartitionHistory *partition = partition_of(reader, event->task);
    const bool repair = partition->lost != NONE;
    if (repair) {
        reach(reader, PATH_RECOMPUTATION);
        reader->last_disturbance[DISTURBANCE_REPAIR] = reader->now;
    }
    if (event->speculative) {
        reader->last_disturbance[DISTURBANCE_SPECULATION] = reader->now;
        reader->setbacks |= SETBACK_SPECULATION;
    }
    *ARENA_PUSH(reader->arena, reader->history.attempts) = (PastAttempt){
        .task = event->task,
        .executor = event->executor,
        .incarnation = event->incarnation,
        .earlier = partition->latest,
        .stage_attempt = reader->stages[event->task.stage].attempts,
        .launched = reader->now,
        .ended = NONE,
        .registered = NONE,
        .unregistered = NONE,
        .speculative = event->speculative,
        .situation =
            hash_step(1, pack(pack(pack(label_of(reader, event->task.stage), repair), event->speculative),
                              partition->failed != NONE)),
    };
    partition->latest = reader->history.attempts.count - 1;
}

static void take_register(Reader *reader, const Event *event) {
    PartitionHistory *partition = partition_of(reader, event->task);
    const int32_t index = find_attempt(reader, event->task);
    if (index == NONE) {
        return;
    }
    PastAttempt *attempt = &reader->history.attempts.items[index];
    if (partition->registered == NONE) {
        reader->repairs -= partition->lost != NONE;
        reader->stages[event->task.stage].registered++;
        update_progress(reader, event->task.stage);
    }
    if (attempt->speculative) {
        reach(reader, PATH_SPECULATIVE_WIN);
    }
    if (partition->lost != NONE) {
        reader->history.first_repair = MIN(reader->history.first_repair, reader->now);
    }
    attempt->registered = reader->now;
    partition->registered = index;
}

static void reach_by_reason(Reader *reader, Reason reason) {
    static const uint32_t PATHS[REASON_COUNT] = {
        [REASON_FOUND_MISSING] = 1U << PATH_FOUND_MISSING,
        [REASON_EXECUTOR_LOST] = 1U << PATH_OUTPUT_LOST_WITH_EXECUTOR,
        [REASON_COLLATERAL] = 1U << PATH_COLLATERAL,
        [REASON_ROLLBACK] = 1U << PATH_ROLLBACK,
        [REASON_TASK_FAILURES] = 1U << PATH_ABORT_TASK_FAILURES,
        [REASON_STAGE_ATTEMPTS] = 1U << PATH_ABORT_STAGE_ATTEMPTS,
        [REASON_NO_EXECUTORS] = 1U << PATH_ABORT_NO_EXECUTORS,
        [REASON_CANCELLED] = 1U << PATH_ABORT_CANCELLED,
    };
    reader->history.paths |= PATHS[reason];
    reader->reasons |= 1U << (unsigned)reason;
}

static void take_unregister(Reader *reader, const Event *event) {
    PartitionHistory *partition = partition_of(reader, event->task);
    reach_by_reason(reader, event->reason);
    reader->last_disturbance[DISTURBANCE_UNREGISTER] = reader->now;
    if (partition->registered != NONE) {
        reader->history.attempts.items[partition->registered].unregistered = reader->now;
        partition->lost = partition->registered;
        partition->registered = NONE;
        reader->repairs++;
        reader->stages[event->task.stage].registered--;
        update_progress(reader, event->task.stage);
    }
}

static void take_cancel(Reader *reader, const Event *event) {
    const int32_t index = find_attempt(reader, event->task);
    if (index != NONE) {
        end_attempt(reader, &reader->history.attempts.items[index], event->type);
        reader->history.attempts.items[index].cancelled = true;
    }
}

static void take_command(Reader *reader, const Event *event) {
    reader->answer |= 1ULL << (unsigned)event->type;
    switch (event->type) {
    case EVENT_LAUNCH:
        take_launch(reader, event);
        break;
    case EVENT_REGISTER:
        take_register(reader, event);
        break;
    case EVENT_UNREGISTER:
        take_unregister(reader, event);
        break;
    case EVENT_CANCEL_TASK:
        take_cancel(reader, event);
        break;
    case EVENT_CHECK_OUTPUTS:
        reader->checks++;
        break;
    case EVENT_JOB_SUCCEEDED:
        reader->running_jobs--;
        break;
    case EVENT_JOB_ABORTED:
        reader->aborts++;
        reader->history.first_abort = MIN(reader->history.first_abort, reader->now);
        reader->running_jobs--;
        reach_by_reason(reader, event->reason);
        break;
    default:
        break;
    }
}

History history_read(const Setup *setup, const uint32_t *stage_labels, const EventList *events,
                     Arena *arena) {
    Reader reader = {
        .setup = setup,
        .stage_labels = stage_labels,
        .arena = arena,
        .history.attempts = {arena_take(arena, FIRST_CAPACITY * sizeof(PastAttempt)), 0, FIRST_CAPACITY},
        .history.exchanges = {arena_take(arena, FIRST_CAPACITY * sizeof(Exchange)), 0, FIRST_CAPACITY},
        .history.first_abort = INT32_MAX,
        .history.first_repair = INT32_MAX,
        .stages = ARENA_NEW(arena, StageHistory, setup->graph.stage_count),
        .first_unlost = ARENA_NEW(arena, int32_t, setup->cluster.executors),
    };
    for (int32_t stage = 0; stage < setup->graph.stage_count; stage++) {
        const size_t size = sizeof(PartitionHistory) * (size_t)setup->graph.stages[stage].partitions;
        reader.stages[stage].partitions = memset(arena_take(arena, size), NONE, size);
    }
    for (; reader.now < events->count; reader.now++) {
        const Event *event = &events->items[reader.now];
        if (event_is_told(event->type)) {
            open_exchange(&reader, event);
        } else if (event_is_command(event->type)) {
            take_command(&reader, event);
        } else if (event->type == EVENT_STAGE_STARTED) {
            reader.stages[event->task.stage].attempts++;
            update_progress(&reader, event->task.stage);
        }
    }
    close_exchange(&reader);
    return reader.history;
}
