#include "scenarios/runner/report/transcript.h"

#include "engine/base/text.h"
#include "scenarios/runner/report/violations.h"

enum {
    FLUSH_BYTES = 64 * 1024
};

static void describe_recorded_verdict(GString *out, const char *path, const Trace *trace,
                                      const Judgement *judgement) {
    const TraceHeader *header = &trace->header;
    g_autofree char *label = g_ascii_strup(header->verdict, -1);
    g_string_append_printf(out, "%s %s: %d events\n", label, path, trace->events.count);
    for (int32_t i = 0; i < header->failure_count; i++) {
        g_string_append_printf(out, "  %s\n", header->failures[i]);
    }
    violations_describe(out, "  ", header, &trace->events, judgement);
}

static void describe_opening(GString *out, const char *path, const TraceHeader *header) {
    const Setup *setup = &header->setup;
    g_string_append_printf(out, "%s\n  engine %s, %d executors, %s recovery",
                           header->name ? header->name : path, header->engine, setup->cluster.executors,
                           RECOVERY_NAMES[setup->policy.recovery]);
    if (header->defect) {
        g_string_append_printf(out, ", defect %s", header->defect);
    }
    for (int32_t i = 0; i < setup->graph.stage_count; i++) {
        g_string_append_printf(out, "%s%s (%d)", i == 0 ? "\n  stages: " : ", ", setup->graph.stages[i].name,
                               setup->graph.stages[i].partitions);
    }
    g_string_append(out, "\n  < the scheduler hears   > it commands   ! a fault strikes, unseen by it\n\n");
}

static const char *margin_of(EventType type) {
    if (event_is_told(type)) {
        return "<";
    }
    if (event_is_command(type)) {
        return "  >";
    }
    return EVENT_ROLES[type] == ROLE_TRUTH ? "!" : "   ";
}

void transcript_print(FILE *stream, const char *path, const Trace *trace, const Judgement *judgement) {
    g_autoptr(GString) out = g_string_new(NULL);
    describe_opening(out, path, &trace->header);
    const int width = snprintf(NULL, 0, "%d", trace->events.count);
    const AttemptRecord *attempt = judgement->attempts.items;
    for (int32_t i = 0; i < trace->events.count && !ferror(stream); i++) {
        const Event *event = &trace->events.items[i];
        g_string_append_printf(out, "#%-*d %s ", width, i, margin_of(event->type));
        event_describe(out, &trace->header.setup, event);
        if (event->type == EVENT_LAUNCH && attempt->cause != CAUSE_FIRST) {
            g_string_append_printf(out, "\n%*s        ", width, "");
            oracle_explain(out, &trace->header, &trace->events, attempt);
        }
        if (event->type == EVENT_LAUNCH) {
            attempt++;
        }
        for (int32_t j = 0; j < judgement->violations.count; j++) {
            if (judgement->violations.items[j].event == i) {
                g_string_append_printf(out, "\n%*s        BREAKS %s", width, "",
                                       ORACLE_RULE_NAMES[judgement->violations.items[j].rule]);
            }
        }
        g_string_append_c(out, '\n');
        if (out->len > FLUSH_BYTES) {
            print_text(stream, "%s", out->str);
            g_string_truncate(out, 0);
        }
    }
    g_string_append_c(out, '\n');
    if (trace->header.verdict) {
        describe_recorded_verdict(out, path, trace, judgement);
    } else {
        verdict_describe_trace(out, path, trace, judgement);
    }
    print_text(stream, "%s", out->str);
}

void transcript_print_json(FILE *stream, const Trace *trace) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(Json) json = json_new(out);
    trace_header_to_json(json, &trace->header);
    json_end_line(json);
    for (int32_t i = 0; i < trace->events.count && !ferror(stream); i++) {
        event_to_json(json, &trace->header.setup, &trace->events.items[i]);
        json_end_line(json);
        if (out->len > FLUSH_BYTES) {
            fputs(out->str, stream);
            g_string_truncate(out, 0);
        }
    }
    fputs(out->str, stream);
}
