// Usage: task_set_scheduler [--undeclared] [SWITCH...]   as a program for --scheduler
//        task_set_scheduler --list                       each switch, its kind, and its traits or its rule
#include "engine/trace/json_reader.h"
#include "task_set.h"

#include <stdlib.h>
#include <string.h>

static void list_switches(void) {
    for (const SwitchInfo *info = SWITCHES; info < SWITCHES + SWITCH_COUNT; info++) {
        printf("%s\t%s\t%s\n", info->name, info->rule ? "mistake" : "design", info->rule ?: info->traits);
    }
}

typedef struct {
    TaskSetOptions options;
    JsonReader reader; // its arena is the run's
    TraceHeader header;
    Scheduler *scheduler;
} Program;

static void begin_run(Program *program, JsonNode *question, Json *answer) {
    JsonReader *reader = &program->reader;
    g_hash_table_remove_all(reader->stages);
    g_hash_table_remove_all(reader->datasets);
    arena_reset(reader->arena);
    program->header = (TraceHeader){0};
    header_from_node(reader, question, &program->header);
    if (!reader->error) {
        program->scheduler =
            task_set_scheduler_new(&program->header.setup, reader->arena, &program->options, &reader->error);
    }
    g_auto(GStrv) traits = task_set_traits(&program->options);
    json_open_array(answer, "design");
    for (size_t i = 0; traits[i]; i++) {
        json_string(answer, NULL, traits[i]);
    }
    json_close_array(answer);
}

static bool answer_line(Program *program, const char *line, size_t length, Json *answer) {
    JsonReader *reader = &program->reader;
    JsonNode *question = json_reader_parse(reader, line, length);
    const int64_t step = json_node_int64(reader, json_node_required(reader, question, "step"), 0);
    json_open_object(answer, NULL);
    json_int(answer, "step", step);
    EventList commands = {0};
    if (step == 0) {
        begin_run(program, question, answer);
    } else if (program->scheduler) {
        Event event;
        event_from_node(reader, question, &program->header.setup, &event);
        if (!reader->error) {
            program->scheduler->step(program->scheduler, &event, &commands, &reader->error);
        }
    }
    json_open_array(answer, "commands");
    for (int32_t i = 0; i < commands.count; i++) {
        event_to_json(answer, &program->header.setup, &commands.items[i]);
    }
    json_close_array(answer);
    json_close_object(answer);
    json_end_line(answer);
    return !reader->error;
}

static int serve(Program *program) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Json) answer = json_new(text);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length = 0; (length = getline(&line, &capacity, stdin)) > 0; g_string_truncate(text, 0)) {
        if (!answer_line(program, line, (size_t)length, answer)) {
            fprintf(stderr, "task_set_scheduler: %s\n", program->reader.error->message);
            return EXIT_FAILURE;
        }
        fputs(text->str, stdout);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    static Program program;
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        list_switches();
        return EXIT_SUCCESS;
    }
    g_autoptr(GError) error = NULL;
    if (!task_set_options_read(&program.options, argv + 1, &error)) {
        fprintf(stderr, "task_set_scheduler: %s\n", error->message);
        return EXIT_FAILURE;
    }
    program.reader = (JsonReader){.arena = arena_new(),
                                  .scratch = arena_new(),
                                  .stages = g_hash_table_new(g_str_hash, g_str_equal),
                                  .datasets = g_hash_table_new(g_str_hash, g_str_equal)};
    return serve(&program);
}
