// Events as sentences.
#include "engine/trace/fields.h"
#include "engine/trace/trace.h"

#include <string.h>

enum {
    LISTED_ITEMS = 8
};

// After a $: Task, Stage, stage[Partition], Executor, Copy, Number, List, Reason, pOint, Delay, Hash.
static const char *const SENTENCES[EVENT_TYPE_COUNT] = {
    [EVENT_JOB_SUBMITTED] = "$S is submitted$L",
    [EVENT_JOB_CANCELLED] = "the user cancels $S",
    [EVENT_TASK_SUCCEEDED] = "$T succeeded on $E$L",
    [EVENT_TASK_FAILED] = "$T failed on $E$R",
    [EVENT_FETCH_FAILED] = "$T could not fetch $C",
    [EVENT_CACHE_MISSED] = "$T missed the cache$L",
    [EVENT_COMMIT_REQUESTED] = "$T asks to commit",
    [EVENT_LAUNCH_FAILED] = "$T could not be launched on $E",
    [EVENT_EXECUTOR_SILENT] = "$E did not answer",
    [EVENT_EXECUTOR_LOST] = "$E is reported lost",
    [EVENT_EXECUTOR_ADDED] = "$E joins",
    [EVENT_OUTPUTS_CHECKED] = "the outputs of $S were checked$L",
    [EVENT_TIMER_FIRED] = "timer $N fires",
    [EVENT_SPECULATE] = "a copy of $P is asked for",
    [EVENT_LAUNCH] = "launch $T on $E$L",
    [EVENT_CANCEL_TASK] = "cancel $T",
    [EVENT_REGISTER] = "register $T",
    [EVENT_UNREGISTER] = "unregister $T$R",
    [EVENT_CHECK_OUTPUTS] = "check the outputs of $S",
    [EVENT_COMMIT_REPLY] = "answer the commit request of $T",
    [EVENT_SET_TIMER] = "set timer $N to $D",
    [EVENT_JOB_SUCCEEDED] = "$S succeeded",
    [EVENT_JOB_ABORTED] = "$S aborted$R",
    [EVENT_FAULT_FIRED] = "fault $N fires",
    [EVENT_TASK_AT] = "$T is at $O",
    [EVENT_OUTPUT_DESTROYED] = "the output of $C is destroyed$R",
    [EVENT_BLOCK_EVICTED] = "the cache is evicted$L",
    [EVENT_FETCH_DROPPED] = "a try by $T to fetch $C is spoiled$R",
    [EVENT_EXECUTOR_DIED] = "$E dies",
    [EVENT_EXECUTOR_STOPPED] = "$E is stopped",
    [EVENT_EXECUTOR_RESUMED] = "$E resumes",
    [EVENT_HOLD_STARTED] = "fault $N holds",
    [EVENT_HOLD_RELEASED] = "fault $N lets go",
    [EVENT_REPLY_DELIVERED] = "$T hears whether to commit",
    [EVENT_STAGE_STARTED] = "stage $S starts its attempt $N",
    [EVENT_STAGE_DONE] = "stage $S is complete",
    [EVENT_JOB_DONE] = "job $N is done$R",
    [EVENT_RESULT] = "job $N has the result $H",
    [EVENT_REFERENCE] = "without faults, job $N has the result $H",
    [EVENT_LEFTOVER] = "left behind",
    [EVENT_RUN_ENDED] = "the run ends$R",
    [EVENT_CLEANUP_CHECKED] = "the clean-up was checked",
};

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
