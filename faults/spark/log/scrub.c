#include "faults/spark/log/reader.h"

#include <pthread.h>
#include <string.h>

enum {
    MAX_MESSAGE_CHARACTERS = 240,
    MAX_SEARCHED_BYTES = 2048,
    MAX_WORD_BYTES = 100,
};

#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-$"

// Credentials, and the folders that are named after a user.
static GRegex *secrets;

static void compile_secrets(void) {
    secrets =
        g_regex_new("(?:(?:secret|passw(?:or)?d|pwd|token|credential|key(?!Error)|sig)\\w*[\"']?\\s*[=:]"
                    "|\\bbearer |\\s-(?=-\\w|D[\\w.]+=)|\\bSQL ==)\\K.*|://\\K[^/\\s]+(?=@)"
                    "|[/\\\\](?:usercache|home|users?)[/\\\\]\\K[^/\\\\\\s]+",
                    G_REGEX_CASELESS, 0, NULL);
}

static const GRegex *secrets_pattern(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_secrets);
    return secrets;
}

// A name counts where it stands alone: a user called spark leaves org.apache.spark as it is.
static const GRegex *names_pattern(Reader *reader) {
    if (!reader->names) {
        const char *names[] = {reader->log->application.name, reader->log->application.user};
        g_autoptr(GString) pattern = g_string_new("(?<![[:alnum:].])(?:(?!)");
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *valid =
                g_utf8_make_valid(names[i], (gssize)MIN(strlen(names[i]), MAX_WORD_BYTES));
            g_autofree char *escaped = g_regex_escape_string(valid, -1);
            g_string_append_printf(pattern, "%s%s", *escaped ? "|" : "", escaped);
        }
        reader->names = g_regex_new(g_string_append(pattern, ")(?!\\.?[[:alnum:]])")->str, 0, 0, NULL);
    }
    return reader->names;
}

// What was raised is on the first line of a traceback that is not indented. Of chained ones, the last counts.
static const char *python_exception(const char *text) {
    const char *first = strstr(text, PYTHON_TRACEBACK);
    for (const char *line = first ? g_strrstr(first, PYTHON_TRACEBACK) : NULL;
         line && (line = strchr(line, '\n'));) {
        line++;
        if (*line && !g_ascii_isspace(*line)) {
            return line;
        }
    }
    return NULL;
}

// Stack traces, launch commands and quoted queries all come after a message's first line.
static char *first_line(const char *text) {
    text += strspn(text, " \t\r\n");
    g_autoptr(GString) line = g_string_new_len(text, (gssize)MIN(strcspn(text, "\r\n"), MAX_SEARCHED_BYTES));
    const char *raised = python_exception(text);
    if (raised) {
        const char *wrapper = strstr(line->str, "org.apache.spark.api.python.PythonException");
        const char *traceback = wrapper ? wrapper : strstr(line->str, PYTHON_TRACEBACK);
        g_string_truncate(line, traceback ? traceback - line->str : 0);
        g_string_append_len(line, raised, (gssize)MIN(strcspn(raised, "\r\n"), MAX_SEARCHED_BYTES));
    }
    return g_utf8_make_valid(line->str, (gssize)line->len);
}

static char *blank_secrets(Reader *reader, const char *line) {
    g_autofree char *safe = g_regex_replace_literal(secrets_pattern(), line, -1, 0, "***", 0, NULL);
    g_autofree char *hidden = g_regex_replace_literal(names_pattern(reader), safe, -1, 0, "***", 0, NULL);
    return arena_printf(reader->log->arena, "%.*s",
                        (int)(g_utf8_strlen(hidden, -1) > MAX_MESSAGE_CHARACTERS
                                  ? g_utf8_offset_to_pointer(hidden, MAX_MESSAGE_CHARACTERS) - hidden
                                  : MAX_SEARCHED_BYTES),
                        hidden);
}

// Tasks tend to fail with the same words, and the patterns are slow.
const char *scrub_message(Reader *reader, const char *text) {
    if (reader->redact || !*text) {
        return "";
    }
    g_autofree char *line = first_line(text);
    char *shown = g_hash_table_lookup(reader->messages, line);
    if (!shown) {
        shown = blank_secrets(reader, line);
        g_hash_table_insert(reader->messages, g_steal_pointer(&line), shown);
    }
    return shown;
}

// Where a job is started on a thread of Spark's own, or through Py4J, its call site is in the JVM's code.
static bool is_users_file(const char *file) {
    static const char *const OTHERS[] = {"CompletableFuture.java:",
                                         "FutureTask.java:",
                                         "ThreadPoolExecutor.java:",
                                         "Thread.java:",
                                         "ForkJoinTask.java:",
                                         "NativeMethodAccessorImpl.java:",
                                         "DirectMethodHandleAccessor.java:",
                                         "Method.java:",
                                         "<unknown>:",
                                         "SQLExecution.scala:",
                                         "BroadcastExchangeExec.scala:"};
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
        if (g_str_has_prefix(file, OTHERS[i])) {
            return false;
        }
    }
    return true;
}

// Applications may set any text as a call site, and Spark Connect puts the query there.
const char *scrub_call_site(Reader *reader, const char *text) {
    static const char AT[] = " at ";
    const size_t operator_length = strspn(text, WORD_BYTES);
    if (!g_str_has_prefix(text + operator_length, AT)) {
        return NULL;
    }
    const char *file = text + operator_length + strlen(AT);
    for (const char *slash; (slash = strpbrk(file, "/\\"));) {
        file = slash + 1;
    }
    const char *colon = file + strcspn(file, ": \n");
    if (*colon != ':' || colon[1 + strspn(colon + 1, G_CSET_DIGITS)] != '\0' ||
        operator_length + strlen(file) > MAX_MESSAGE_CHARACTERS || !g_utf8_validate(file, -1, NULL) ||
        !is_users_file(file)) {
        return NULL;
    }
    return arena_printf(reader->log->arena, "%.*s at %s", (int)operator_length, text, file);
}

const char *scrub_word(Reader *reader, const char *text) {
    return arena_printf(reader->log->arena, "%.*s", (int)MIN(strspn(text, WORD_BYTES ":[]/"), MAX_WORD_BYTES),
                        text);
}

// Equal hosts give the same pointer.
const char *scrub_host(Reader *reader, const char *text) {
    const char *shown = g_hash_table_lookup(reader->hosts, text);
    if (!shown) {
        shown = reader->redact ? arena_printf(reader->log->arena, "host-%u", g_hash_table_size(reader->hosts))
                               : scrub_word(reader, text);
        g_hash_table_insert(reader->hosts, g_strdup(text), (void *)shown);
    }
    return shown;
}
