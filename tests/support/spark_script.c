#include "tests/support/spark_script.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_STAGES = 16,
    MAX_TASKS = 128,
};

typedef struct {
    int stage, attempt, partition, executor;
    bool speculative;
} Task;

typedef struct {
    GString *out;
    const char *version;
    char **stages[MAX_STAGES]; // the words that defined each
    bool is_result[MAX_STAGES];
    Task tasks[MAX_TASKS];
    int task_count;
    int clock;
} Script;

static int number(const char *text) {
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static int number_after(const char *text, char mark) {
    return number(strchr(text, mark) + 1);
}

static const char *json_flag(char **words, const char *flag) {
    return g_strv_contains((const char *const *)words, flag) ? "true" : "false";
}

static bool is_from(const Script *script, const char *version) {
    return strverscmp(script->version, version) >= 0;
}

static void open_event(Script *script, const char *name) {
    g_string_append_printf(script->out, "{\"Event\":\"SparkListener%s\",\"Timestamp\":%d", name,
                           ++script->clock);
}

static void append_parents(Script *script, char **words, bool as_readers) {
    const char *separator = "";
    for (char **word = words; *word; word++) {
        if (**word == '<') {
            g_string_append_printf(script->out, "%s%d", separator,
                                   as_readers ? number_after(*word, ':') : number(*word + 1));
            separator = ",";
        }
    }
}

static void append_stage(Script *script, int id, int attempt, int task_count) {
    char **words = script->stages[id];
    GString *out = script->out;
    g_string_append_printf(out,
                           "{\"Stage ID\":%d,\"Stage Attempt ID\":%d,\"Stage Name\":\"map at Job.scala:%d\","
                           "\"Number of Tasks\":%d,\"Parent IDs\":[",
                           id, attempt, id, task_count);
    append_parents(script, words, false);
    g_string_append_printf(out,
                           "],\"RDD Info\":[{\"RDD ID\":%s,\"Number of Partitions\":%s,\"Barrier\":%s,"
                           "\"Storage Level\":{\"Use Memory\":%s},",
                           words[2], words[3], json_flag(words, "barrier"), json_flag(words, "cached"));
    if (is_from(script, "3.2")) {
        g_string_append_printf(out, "\"DeterministicLevel\":\"%sDETERMINATE\",",
                               *json_flag(words, "indeterminate") == 't' ? "IN" : "");
    }
    g_string_append(out, "\"Parent IDs\":[");
    append_parents(script, words, true);
    if (*json_flag(words, "copied") == 't') {
        const int copy = number(words[2]) - 1;
        g_string_append_printf(
            out, ",%d]},{\"RDD ID\":%d,\"Storage Level\":{\"Use Memory\":true},\"Parent IDs\":[", copy, copy);
        append_parents(script, words, true);
    }
    g_string_append(out, "]}");
    for (char **word = words; *word; word++) {
        if (**word == '<') {
            g_string_append_printf(out, ",{\"RDD ID\":%d,\"Name\":\"Shuffled%sRDD\",\"Parent IDs\":[%s]}",
                                   number_after(*word, ':'),
                                   *json_flag(words, "exchange") == 't' ? "Row" : "",
                                   script->stages[number(*word + 1)][2]);
        }
    }
    g_string_append(out, "]");
}

static void task_event(Script *script, int id, const char *ending) {
    const Task *task = &script->tasks[id];
    open_event(script, ending ? "TaskEnd" : "TaskStart");
    g_string_append_printf(script->out,
                           ",\"Stage ID\":%d,\"Stage Attempt ID\":%d,\"Task Info\":{\"Task ID\":%d,",
                           task->stage, task->attempt, id);
    g_string_append_printf(script->out, is_from(script, "3.3") ? "\"Partition ID\":%d," : "\"Index\":%d,",
                           task->partition);
    g_string_append_printf(script->out,
                           "\"Executor ID\":\"%d\",\"Host\":\"node%d\",\"Speculative\":%s,\"Launch Time\":%d,"
                           "\"Finish Time\":%d}",
                           task->executor, task->executor / 10, task->speculative ? "true" : "false", id + 1,
                           id + 1001);
    if (ending) {
        g_string_append_printf(script->out, ",\"Task Type\":\"%sTask\",\"Task End Reason\":{\"Reason\":%s}",
                               script->is_result[task->stage] ? "Result" : "ShuffleMap", ending);
    }
    g_string_append(script->out, "}\n");
}

static void start_task(Script *script, const char *set, const char *place, bool speculative) {
    script->tasks[script->task_count] =
        (Task){number(set), number_after(set, '.'), number(place), number_after(place, '@'), speculative};
    task_event(script, script->task_count++, NULL);
}

static void fail_fetch(Script *script, char **words) {
    const int map_task = number(words[2]);
    const Task *map = &script->tasks[map_task];
    const bool elsewhere = words[3] && *words[3] == '@';
    const int server = elsewhere ? number(words[3] + 1) : map->executor;
    g_autofree char *names = is_from(script, "3")
                                 ? g_strdup_printf("%d,\"Map Index\":%d", map_task, map->partition)
                                 : g_strdup_printf("%d", map->partition);
    g_autofree char *ending =
        g_strdup_printf("\"FetchFailed\",\"Block Manager Address\":{\"Executor "
                        "ID\":\"%d\",\"Host\":\"node%d\"},\"Shuffle ID\":7,"
                        "\"Map ID\":%s,\"Message\":\"%s_7_%d_0.index\"",
                        server, server / 10, names,
                        words[3] && !elsewhere ? "NoSuchFileException: shuffle" : "closed", number(names));
    task_event(script, number(words[1]), ending);
}

static bool task_command(Script *script, char **words) {
    static const char *const ENDINGS[][2] = {{"ok", "\"Success\""},
                                             {"error", "\"ExceptionFailure\""},
                                             {"lost", "\"ExecutorLostFailure\""},
                                             {"killed", "\"TaskKilled\""},
                                             {"resubmitted", "\"Resubmitted\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        if (g_str_equal(words[0], ENDINGS[i][0])) {
            task_event(script, number(words[1]), ENDINGS[i][1]);
            return true;
        }
    }
    if (g_str_equal(words[0], "start")) {
        start_task(script, words[1], words[2], words[3] != NULL);
    } else if (g_str_equal(words[0], "run")) {
        for (char **place = words + 2; *place; place++) {
            start_task(script, words[1], *place, false);
            task_event(script, script->task_count - 1, ENDINGS[0][1]);
        }
    } else if (g_str_equal(words[0], "fetch")) {
        fail_fetch(script, words);
    } else {
        return false;
    }
    return true;
}

static void start_application(Script *script, char **words) {
    script->version = words[1];
    open_event(script, "LogStart");
    g_string_append_printf(script->out, ",\"Spark Version\":\"%s\"}\n", words[1]);
    open_event(script, "EnvironmentUpdate");
    g_string_append(script->out, ",\"Spark Properties\":{\"spark.app.name\":\"script\"");
    for (char **word = words + 2; *word; word++) {
        g_string_append_printf(script->out, ",\"spark.%.*s\":\"%s\"", (int)strcspn(*word, "="), *word,
                               strchr(*word, '=') + 1);
    }
    g_string_append_c(script->out, '}');
}

static void start_job(Script *script, char **words) {
    open_event(script, "JobStart");
    g_string_append_printf(script->out, ",\"Job ID\":%s,\"Stage Infos\":[", words[1]);
    for (char **word = words + 2; *word; word++) {
        script->is_result[number(*word)] = !word[1] && !strchr(*word, 'm'); // "3m": a map stage run as a job
        append_stage(script, number(*word), 0, number(script->stages[number(*word)][3]));
        g_string_append(script->out, word[1] ? "}," : "}]");
    }
}

// Leaves the event's object open.
static void other_command(Script *script, char **words) {
    GString *out = script->out;
    const char *command = words[0];
    g_autofree char *rest = words[1] ? g_strjoinv(" ", words + 2) : NULL;
    if (g_str_equal(command, "spark")) {
        start_application(script, words);
    } else if (g_str_equal(command, "job")) {
        start_job(script, words);
    } else if (g_str_equal(command, "end") || g_str_equal(command, "abort")) {
        open_event(script, "JobEnd");
        g_string_append_printf(
            out, ",\"Job ID\":%s,\"Job Result\":{\"Result\":\"Job%s\",\"Exception\":{\"Message\":\"%s\"}}",
            words[1], *command == 'e' ? "Succeeded" : "Failed", rest);
    } else if (g_str_equal(command, "removed")) {
        open_event(script, "ExecutorRemoved");
        g_string_append_printf(out, ",\"Executor ID\":\"%s\",\"Removed Reason\":\"%s\"", words[1], rest);
    } else if (g_str_equal(command, "unregistered")) {
        open_event(script, "BlockManagerRemoved");
        g_string_append_printf(out, ",\"Block Manager ID\":{\"Executor ID\":\"%s\"}", words[1]);
    } else if (g_str_equal(command, "plugin")) {
        g_string_append_printf(out, "{\"Event\":\"restage.%s\",\"Executor ID\":\"%s\",\"Task ID\":%s",
                               words[1], words[2] ? words[2] : "", words[2] && words[3] ? words[3] : "-1");
    } else if (g_str_equal(command, "digest")) {
        g_string_append_printf(out, "{\"Event\":\"restage.OutputDigest\",\"Task ID\":%s,\"Digest\":%s",
                               words[1], words[2]);
    } else if (g_str_equal(command, "damage")) {
        g_string_append(out, "{\"Event\":");
    } else if (g_str_equal(command, "exit")) {
        open_event(script, "ApplicationEnd");
    } else {
        open_event(script, g_str_equal(command, "submit") ? "StageSubmitted" : "StageCompleted");
        g_string_append(out, ",\"Stage Info\":");
        append_stage(script, number(words[1]), number_after(words[1], '.'), number(rest));
        g_string_append(out, g_str_equal(command, "failed") ? ",\"Failure Reason\":\"failed\"}" : "}");
    }
}

char *spark_script_to_log(const char *text) {
    Script script = {.out = g_string_new(NULL)};
    g_auto(GStrv) commands = g_strsplit(text, ";", 0);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **command = commands; *command; command++) {
        char **words = g_strsplit(g_strstrip(*command), " ", 0);
        g_ptr_array_add(kept, (void *)words);
        if (words[0] && g_str_equal(words[0], "stage")) {
            script.stages[number(words[1])] = words;
        } else if (words[0] && !task_command(&script, words)) {
            other_command(&script, words);
            g_string_append(script.out, "}\n");
        }
    }
    return g_string_free(script.out, FALSE);
}
