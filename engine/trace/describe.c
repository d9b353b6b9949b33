// Events as sentences.
#include "engine/model/enum_table.h"
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"

#include <string.h>

enum {
    LISTED_ITEMS = 8
};

// After a $: Task, Stage, stage[Partition], Executor, Copy, Number, List, Reason, pOint, Delay, Hash.
#define SENTENCE_ROWS(ROW) \
    ROW(EVENT_JOB_SUBMITTED, "$S is submitted$L") \
    ROW(EVENT_JOB_CANCELLED, "the user cancels $S") \
    ROW(EVENT_TASK_SUCCEEDED, "$T succeeded on $E$L") \
    ROW(EVENT_TASK_FAILED, "$T failed on $E$R") \
    ROW(EVENT_FETCH_FAILED, "$T could not fetch $C") \
    ROW(EVENT_CACHE_MISSED, "$T missed the cache$L") \
    ROW(EVENT_COMMIT_REQUESTED, "$T asks to commit") \
    ROW(EVENT_LAUNCH_FAILED, "$T could not be launched on $E") \
    ROW(EVENT_EXECUTOR_SILENT, "$E did not answer") \
    ROW(EVENT_EXECUTOR_LOST, "$E is reported lost") \
    ROW(EVENT_EXECUTOR_ADDED, "$E joins") \
    ROW(EVENT_OUTPUTS_CHECKED, "the outputs of $S were checked$L") \
    ROW(EVENT_TIMER_FIRED, "timer $N fires") \
    ROW(EVENT_SPECULATE, "a speculative attempt at $P is asked for") \
    ROW(EVENT_EXECUTOR_LEAVING, "$E gives notice that it is leaving") \
    ROW(EVENT_OUTPUT_MOVED, "the output of $C has moved to $E") \
    ROW(EVENT_BLOCK_MOVED, "$E takes over$L") \
    ROW(EVENT_EXCLUDE_EXECUTOR, "exclude $E") \
    ROW(EVENT_CUT_FROM_PEERS, "$E is cut off from its peers") \
    ROW(EVENT_CUT_FROM_DRIVER, "$E is cut off from the driver") \
    ROW(EVENT_RECONNECTED, "$E can be reached again") \
    ROW(EVENT_LAUNCH, "launch $T on $E$L") \
    ROW(EVENT_CANCEL_TASK, "cancel $T") \
    ROW(EVENT_REGISTER, "register $T") \
    ROW(EVENT_UNREGISTER, "unregister $T$R") \
    ROW(EVENT_CHECK_OUTPUTS, "check the outputs of $S") \
    ROW(EVENT_COMMIT_REPLY, "answer the commit request of $T") \
    ROW(EVENT_SEND_INTERNAL, "send internal message $N, about $T") \
    ROW(EVENT_INTERNAL, "internal message $N arrives, about $T") \
    ROW(EVENT_SET_TIMER, "set timer $N to $D") \
    ROW(EVENT_JOB_SUCCEEDED, "$S succeeded") \
    ROW(EVENT_JOB_ABORTED, "$S aborted$R") \
    ROW(EVENT_FAULT_FIRED, "fault $N fires") \
    ROW(EVENT_TASK_AT, "$T is at $O") \
    ROW(EVENT_OUTPUT_DESTROYED, "the output of $C is destroyed$R") \
    ROW(EVENT_BLOCK_EVICTED, "the cache is evicted$L") \
    ROW(EVENT_FETCH_DROPPED, "a try by $T to fetch $C is spoiled$R") \
    ROW(EVENT_EXECUTOR_DIED, "$E dies") \
    ROW(EVENT_EXECUTOR_STOPPED, "$E is stopped") \
    ROW(EVENT_EXECUTOR_RESUMED, "$E resumes") \
    ROW(EVENT_HOLD_STARTED, "fault $N holds") \
    ROW(EVENT_HOLD_RELEASED, "fault $N lets go") \
    ROW(EVENT_REPLY_DELIVERED, "$T hears whether to commit") \
    ROW(EVENT_STAGE_STARTED, "stage $S starts its attempt $N") \
    ROW(EVENT_STAGE_DONE, "stage $S is complete") \
    ROW(EVENT_JOB_DONE, "job $N is done$R") \
    ROW(EVENT_RESULT, "job $N has the result $H") \
    ROW(EVENT_REFERENCE, "without faults, job $N has the result $H") \
    ROW(EVENT_LEFTOVER, "left behind") \
    ROW(EVENT_RUN_ENDED, "the run ends$R") \
    ROW(EVENT_CLEANUP_CHECKED, "the clean-up was checked")
static const char *const SENTENCES[EVENT_TYPE_COUNT] = {SENTENCE_ROWS(ENUM_ROW)};
ASSERT_EVERY_CASE(SENTENCES, EventType, SENTENCE_ROWS(ENUM_CASE) ENUM_CASE(EVENT_TYPE_COUNT, NULL))

void task_describe(GString *out, const Graph *graph, TaskId task) {
    g_string_append_printf(out, "%s[%d]", graph->stages[task.stage].name, task.partition);
    if (task.attempt != NONE) {
        g_string_append_printf(out, " attempt %d", task.attempt);
    }
}

static void describe_item(GString *out, const Graph *graph, const Event *event, int32_t index) {
    if (event_has(event, FIELD_PARTITIONS)) {
        g_string_append_printf(out, "%d", event->partitions[index]);
    } else if (event_has(event, FIELD_COPIES)) {
        task_describe(out, graph, event->copies[index]);
    } else {
        const BlockId block = event->blocks[index];
        g_string_append_printf(out, "%s[%d]", graph->datasets[block.dataset].name, block.partition);
    }
}

static const char *list_opening(EventType type) {
    switch (type) {
    case EVENT_JOB_SUBMITTED:
        return " for partitions ";
    case EVENT_TASK_SUCCEEDED:
        return ", caching ";
    case EVENT_LAUNCH:
        return ", reading cached ";
    case EVENT_BLOCK_MOVED:
        return " cached ";
    case EVENT_OUTPUTS_CHECKED:
        return "; missing: ";
    default:
        return " for ";
    }
}

static void describe_list(GString *out, const Graph *graph, const Event *event) {
    for (int32_t i = 0; i < MIN(event->count, LISTED_ITEMS); i++) {
        g_string_append(out, i == 0 ? list_opening(event->type) : ", ");
        describe_item(out, graph, event, i);
    }
    if (event->count > LISTED_ITEMS) {
        g_string_append_printf(out, " and %d more", event->count - LISTED_ITEMS);
    }
}

static void describe_part(GString *out, const Graph *graph, const Event *event, char part) {
    if (part == 'T' || part == 'C') {
        task_describe(out, graph, part == 'T' ? event->task : event->copy);
    } else if (part == 'P') {
        task_describe(out, graph, (TaskId){event->task.stage, event->task.partition, NONE});
    } else if (part == 'S') {
        g_string_append(out, graph->stages[event->task.stage].name);
    } else if (part == 'E') {
        g_string_append_printf(out, "executor %d", event->executor);
        if (event->incarnation) {
            g_string_append_printf(out, " (incarnation %d)", event->incarnation);
        }
    } else if (part == 'N' || part == 'D') {
        g_string_append_printf(out, "%" PRId64, part == 'N' ? event->number : event->delay);
    } else if (part == 'H') {
        g_string_append_printf(out, "%016" PRIx64, event->digest);
    } else if (part == 'O') {
        g_string_append(out, POINT_NAMES[event->point]);
    } else if (part == 'L') {
        describe_list(out, graph, event);
    } else if (part == 'R' && event->reason != REASON_NONE) {
        const size_t start = out->len;
        g_string_append_printf(out, " (%s)", REASON_NAMES[event->reason]);
        g_strdelimit(out->str + start, "_", ' ');
    }
}

static const char *describe_flag(const Event *event, Field field) {
    const bool set = *(const bool *)field_of(event, field);
    switch (field) {
    case FIELD_SPECULATIVE:
        return set ? ", as a speculative attempt" : "";
    case FIELD_REPLACED:
        return set ? "" : " for good";
    case FIELD_FILES_LOST:
        return set ? ", with its files" : "";
    case FIELD_GRANTED:
        return set ? ": granted" : ": denied";
    default:
        return set ? ", as nothing else could move" : "";
    }
}

void event_describe(GString *out, const Setup *setup, const Event *event) {
    for (const char *at = SENTENCES[event->type]; *at; at++) {
        if (*at == '$') {
            describe_part(out, &setup->graph, event, *++at);
        } else {
            g_string_append_c(out, *at);
        }
    }
    FOR_EACH_FIELD (field, event) {
        if (FIELDS[field].shape == SHAPE_BOOL) {
            g_string_append(out, describe_flag(event, field));
        } else if (field == FIELD_TEXT && event->text && *event->text) {
            g_string_append_printf(out, ": %s", event->text);
        } else if (event->type == EVENT_TASK_AT && (field == FIELD_COPY || field == FIELD_NUMBER)) {
            const char *before_number = event->point == POINT_FETCH ? " for reducer " : " ";
            g_string_append(out, field == FIELD_COPY ? " of " : before_number);
            describe_part(out, &setup->graph, event, field == FIELD_COPY ? 'C' : 'N');
        }
    }
}
