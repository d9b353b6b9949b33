#include "faults/schedulers/program/external.h"

#include "engine/trace/trace.h"
#include "faults/schedulers/program/answer.h"
#include "faults/schedulers/program/child.h"

enum {
    LONGEST_QUOTE = 300
};

struct ExternalScheduler {
    char *command;
    int32_t answer_limit_ms;
    Child *child;
    GString *question;
    GError *failure;
};

typedef struct {
    Scheduler scheduler;
    ExternalScheduler *external;
    const Setup *setup;
    Arena *arena;
    int64_t step; // 0 carries the setup
} Seat;

ExternalScheduler *external_scheduler_start(const char *command, int32_t answer_limit_ms, GError **error) {
    g_auto(GStrv) argv = NULL;
    g_autoptr(GError) mistake = NULL;
    if (!g_shell_parse_argv(command, NULL, &argv, &mistake)) {
        fail_input(error, "the scheduler `%s` is not a command: %s", command, mistake->message);
        return NULL;
    }
    Child *child = child_start(argv, error);
    if (!child) {
        g_prefix_error(error, "the scheduler `%s` ", command);
        return NULL;
    }
    ExternalScheduler *external = g_new(ExternalScheduler, 1);
    *external = (ExternalScheduler){.command = g_strdup(command),
                                    .answer_limit_ms = answer_limit_ms,
                                    .child = child,
                                    .question = g_string_new(NULL)};
    return external;
}

void external_scheduler_free(ExternalScheduler *external) {
    if (external) {
        child_free(external->child);
        g_string_free(external->question, TRUE);
        g_clear_error(&external->failure);
        g_free(external->command);
        g_free(external);
    }
}

const char *external_scheduler_log(const ExternalScheduler *external) {
    return child_log(external->child);
}

// The line that a trace would have, with the step's number in front. With no event, that is the header.
static void write_question(const Seat *seat, const Event *event) {
    GString *question = seat->external->question;
    g_string_printf(question, "{\"step\":%" G_GINT64_FORMAT, seat->step);
    const size_t opening_brace = question->len;
    g_autoptr(Json) json = json_new(question);
    if (event) {
        Event timeless = *event;
        timeless.time_us = 0;
        event_to_json(json, seat->setup, &timeless);
    } else {
        const TraceHeader header = trace_header_as_declared(seat->setup, seat->arena);
        trace_header_to_json(json, &header);
    }
    json_end_line(json);
    question->str[opening_brace] = ',';
}

static void record_failure(const Seat *seat, const Event *event, const GError *cause) {
    ExternalScheduler *external = seat->external;
    child_stop(external->child);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "the scheduler `%s` %s\n  at step %" G_GINT64_FORMAT ": ", external->command,
                    cause->message, seat->step);
    if (event) {
        event_describe(text, seat->setup, event);
    } else {
        g_string_append(text, "the setup");
    }
    g_autofree char *log = g_strchomp(g_strdup(child_log(external->child)));
    g_string_append_printf(text, *log ? "\n  its standard error:\n%s" : "\n  its standard error is empty%s",
                           log);
    g_set_error_literal(&external->failure, RESTAGE_ERROR, (int)error_code(cause), text->str);
}

static bool read_answer(Seat *seat, const Event *event, EventList *commands, GError **error) {
    ExternalScheduler *external = seat->external;
    size_t length = 0;
    const char *line =
        child_ask(external->child, external->question, external->answer_limit_ms, &length, error);
    if (!line) {
        return false;
    }
    const int32_t before = commands->count;
    const bool understood =
        answer_read(line, length, seat->step, seat->setup, seat->arena, commands, error) &&
        (event || commands->count == before || fail_input(error, "no command may answer the setup"));
    if (!understood) {
        commands->count = before;
        g_prefix_error(error, "answered `%.*s%s`: ", (int)MIN(length, LONGEST_QUOTE), line,
                       length > LONGEST_QUOTE ? "..." : "");
    }
    return understood;
}

static void ask(Seat *seat, const Event *event, EventList *commands) {
    if (seat->external->failure) {
        return;
    }
    write_question(seat, event);
    g_autoptr(GError) cause = NULL;
    if (!read_answer(seat, event, commands, &cause)) {
        record_failure(seat, event, cause);
    }
    seat->step++;
}

static bool step(Scheduler *self, const Event *event, EventList *commands, GError **error) {
    Seat *seat = (Seat *)self;
    if (seat->step == 0) {
        ask(seat, NULL, commands);
    }
    ask(seat, event, commands);
    if (seat->external->failure) {
        g_propagate_error(error, g_error_copy(seat->external->failure));
        return false;
    }
    return true;
}

Scheduler *external_scheduler_begin(ExternalScheduler *external, const Setup *setup, Arena *arena) {
    Seat *seat = ARENA_NEW(arena, Seat, 1);
    *seat = (Seat){.scheduler = {step}, .external = external, .setup = setup, .arena = arena};
    return &seat->scheduler;
}
