#include "faults/schedulers/program/answer.h"

#include "engine/trace/trace.h"

#include <string.h>
#include <yajl/yajl_parse.h>

// The parser only finds where each command starts and ends; the trace's reader does the rest.
typedef enum {
    DEPTH_OUTSIDE,
    DEPTH_ANSWER,
    DEPTH_LIST,
} Depth;

typedef enum {
    KEY_OTHER,
    KEY_STEP,
    KEY_COMMANDS,
} Key;

typedef struct {
    yajl_handle parser;
    const char *line;
    const Setup *setup;
    Arena *arena;
    EventList *commands;
    GError **error;
    int32_t depth;
    Key key;
    size_t command_start;
    int64_t step;
    bool has_commands;
} Reader;

static bool is_key(const unsigned char *text, size_t length, const char *name) {
    return length == strlen(name) && memcmp(text, name, length) == 0;
}

static int on_key(void *context, const unsigned char *text, size_t length) {
    Reader *reader = context;
    if (reader->depth == DEPTH_ANSWER) {
        reader->key = is_key(text, length, "step")       ? KEY_STEP
                      : is_key(text, length, "commands") ? KEY_COMMANDS
                                                         : KEY_OTHER;
    }
    return true;
}

static bool at_command(const Reader *reader) {
    return reader->depth == DEPTH_LIST && reader->key == KEY_COMMANDS;
}

static int refuse_as_command(void *context) {
    const Reader *reader = context;
    return !at_command(reader) || fail_input(reader->error, "each command must be an object");
}

static int on_boolean(void *context, G_GNUC_UNUSED int value) {
    return refuse_as_command(context);
}

static int on_double(void *context, G_GNUC_UNUSED double value) {
    return refuse_as_command(context);
}

static int on_string(void *context, G_GNUC_UNUSED const unsigned char *text, G_GNUC_UNUSED size_t length) {
    return refuse_as_command(context);
}

static int on_integer(void *context, long long value) {
    Reader *reader = context;
    if (reader->depth == DEPTH_ANSWER && reader->key == KEY_STEP) {
        reader->step = value;
    }
    return refuse_as_command(reader);
}

static int on_array_start(void *context) {
    Reader *reader = context;
    const int accepted = refuse_as_command(reader);
    reader->depth++;
    reader->has_commands |= at_command(reader);
    return accepted;
}

static int on_array_end(void *context) {
    ((Reader *)context)->depth--;
    return true;
}

static int on_object_start(void *context) {
    Reader *reader = context;
    if (at_command(reader)) {
        reader->command_start = yajl_get_bytes_consumed(reader->parser) - 1;
    }
    reader->depth++;
    return true;
}

static int on_object_end(void *context) {
    Reader *reader = context;
    reader->depth--;
    if (!at_command(reader)) {
        return true;
    }
    Event command = {0};
    const size_t length = yajl_get_bytes_consumed(reader->parser) - reader->command_start;
    if (!event_from_json(reader->line + reader->command_start, length, reader->setup, reader->arena, &command,
                         reader->error)) {
        return false;
    }
    if (!event_is_command(command.type)) {
        return fail_input(reader->error, "%s is not a command", EVENT_TYPE_NAMES[command.type]);
    }
    *ARENA_PUSH(reader->arena, *reader->commands) = command;
    return true;
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = refuse_as_command,
    .yajl_boolean = on_boolean,
    .yajl_integer = on_integer,
    .yajl_double = on_double,
    .yajl_string = on_string,
    .yajl_start_map = on_object_start,
    .yajl_map_key = on_key,
    .yajl_end_map = on_object_end,
    .yajl_start_array = on_array_start,
    .yajl_end_array = on_array_end,
};

bool answer_read(const char *line, size_t length, int64_t step, const Setup *setup, Arena *arena,
                 EventList *commands, GError **error) {
    Reader reader = {
        .line = line, .setup = setup, .arena = arena, .commands = commands, .error = error, .step = NONE};
    reader.parser = yajl_alloc(&CALLBACKS, NULL, &reader);
    yajl_status status = yajl_parse(reader.parser, (const unsigned char *)line, length);
    if (status == yajl_status_ok) {
        status = yajl_complete_parse(reader.parser);
    }
    yajl_free(reader.parser);
    if (status == yajl_status_client_canceled) {
        return false;
    }
    if (status == yajl_status_error) {
        return fail_input(error, "that is not JSON; notes for people belong on standard error");
    }
    if (!reader.has_commands || reader.step != step) {
        return fail_input(error, "expected {\"step\": %" G_GINT64_FORMAT ", \"commands\": [...]}", step);
    }
    return true;
}
