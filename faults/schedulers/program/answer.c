#include "faults/schedulers/program/answer.h"

#include "engine/trace/json_reader.h"

static JsonReader json_reader_for(const AnswerReader *reader) {
    return (JsonReader){.arena = reader->arena, .scratch = reader->scratch, .graph = &reader->setup->graph};
}

// Returns the list of commands, or NULL. Members that the protocol lacks are let through.
static JsonNode *open_answer(JsonReader *json, const char *line, size_t length, int64_t step,
                             JsonNode **answer) {
    *answer = json_reader_parse(json, line, length);
    if (!*answer) {
        g_prefix_error(&json->error, "that is not a JSON object, and notes for people belong on standard "
                                     "error: ");
        return NULL;
    }
    const JsonNode *number = json_node_member(*answer, "step");
    JsonNode *commands = json_node_member(*answer, "commands");
    if (!number || number->kind != JSON_INTEGER || number->integer != step || !commands ||
        commands->kind != JSON_ARRAY) {
        json_reader_fail(json, "expected {\"step\": %" PRId64 ", \"commands\": [...]}", step);
        return NULL;
    }
    return commands;
}

static const char *const *read_names(JsonReader *json, JsonNode *answer, const char *key) {
    const JsonNode *list = json_node_of_kind(json, json_node_member(answer, key), JSON_ARRAY);
    const char **names = ARENA_NEW(json->scratch, const char *, (list ? list->integer : 0) + 1);
    const char **next = names;
    FOR_EACH_NODE (item, list) {
        *next++ = json_node_of_kind(json, item, JSON_STRING) ? item->text : NULL;
    }
    return names;
}

bool answer_read_introduction(const AnswerReader *reader, const char *line, size_t length,
                              Introduction *introduction, GError **error) {
    JsonReader json = json_reader_for(reader);
    JsonNode *answer = NULL;
    const JsonNode *commands = open_answer(&json, line, length, 0, &answer);
    if (commands && commands->first) {
        json_reader_fail(&json, "no command may answer the setup");
    }
    const char *const *design = read_names(&json, answer, "design");
    const char *const *handles = read_names(&json, answer, "handles");
    return json_reader_succeeded(&json, error) &&
           introduction_read(introduction, design, handles, reader->arena, error);
}

static void read_command(JsonReader *json, JsonNode *node, const Setup *setup, Event *command) {
    if (node->kind != JSON_OBJECT) {
        json_reader_fail(json, "each command must be an object");
        return;
    }
    event_from_node(json, node, setup, command);
    if (!event_is_command(command->type)) {
        json_reader_fail(json, "%s is not a command", EVENT_TYPE_NAMES[command->type]);
    }
}

bool answer_read_commands(const AnswerReader *reader, const char *line, size_t length, int64_t step,
                          EventList *commands, GError **error) {
    JsonReader json = json_reader_for(reader);
    JsonNode *answer = NULL;
    const JsonNode *list = open_answer(&json, line, length, step, &answer);
    const int32_t before = commands->count;
    for (JsonNode *node = list ? list->first : NULL; node && !json.error; node = node->next) {
        read_command(&json, node, reader->setup, ARENA_PUSH(reader->arena, *commands));
    }
    commands->count = json.error ? before : commands->count;
    return json_reader_succeeded(&json, error);
}
