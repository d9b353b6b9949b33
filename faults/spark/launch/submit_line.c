#include "faults/spark/launch/submit_line.h"

#include <string.h>

// Every other option of spark-submit, or of spark-sql, takes a value.
static const char *const SWITCHES[] = {"--help",    "-h",       "--supervise", "--usage-error",
                                       "--verbose", "-v",       "--version",   "--load-spark-defaults",
                                       "-S",        "--silent", NULL};

static const SubmitSetting ENVIRONMENT[] = {
    {.name = "spark.master", .origin = "MASTER"},
    {.name = "spark.submit.deployMode", .origin = "DEPLOY_MODE"},
    {.name = "spark.remote", .origin = "SPARK_REMOTE"},
};

static void add(SubmitLine *line, Arena *arena, const char *name, const char *value, const char *origin) {
    *ARENA_PUSH(arena, line->settings) = (SubmitSetting){name, value, origin};
}

static const SubmitSetting *find_last(const SubmitLine *line, const char *name) {
    for (int32_t i = line->settings.count - 1; name && i >= 0; i--) {
        if (g_str_equal(line->settings.items[i].name, name)) {
            return &line->settings.items[i];
        }
    }
    return NULL;
}

const SubmitSetting *submit_line_find(const SubmitLine *line, const char *option, const char *property) {
    const SubmitSetting *found = find_last(line, option);
    return found ? found : find_last(line, property);
}

static bool add_option(SubmitLine *line, Arena *arena, const char *name, const char *value, GError **error) {
    if (!g_str_equal(name, "--conf") && !g_str_equal(name, "-c")) {
        add(line, arena, name, value, name);
        return true;
    }
    const char *equals = strchr(value, '=');
    if (!equals) {
        return fail_input(error, "spark-submit's %s takes KEY=VALUE, not '%s'", name, value);
    }
    add(line, arena, arena_printf(arena, "%.*s", (int)(equals - value), value), equals + 1, name);
    return true;
}

static bool read_options(SubmitLine *line, const char *const *arguments, Arena *arena, GError **error) {
    const char *const *next = arguments;
    while (*next && **next == '-') {
        const char *name = *next++;
        const char *value = strchr(name, '=');
        if (value) {
            name = arena_printf(arena, "%.*s", (int)(value - name), name);
            value++;
        } else if (g_strv_contains(SWITCHES, name)) {
            value = "";
        } else if (!(value = *next++)) {
            return fail_input(error, "spark-submit's %s needs a value", name);
        }
        if (!add_option(line, arena, name, value, error)) {
            return false;
        }
    }
    line->options = arguments;
    line->option_count = (int32_t)(next - arguments);
    line->application = next;
    return true;
}

// A Java properties file: KEY, then a space, = or :, then VALUE; a backslash escapes, or continues a line.
static bool read_properties(SubmitLine *line, const char *path, Arena *arena, GError **error) {
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure)) {
        return fail_input(error, "%s", failure->message);
    }
    g_autoptr(GRegex) entry =
        g_regex_new("^[ \\t]*(spark\\.[^\\s=:]+)[ \\t]*[=:]?((?:\\\\\\r?\\n|[^\\r\\n])*)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) escape = g_regex_new("\\\\(?:\\r?\\n[ \\t]*|(.))", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(entry, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *written = g_match_info_fetch(match, 2);
        g_autofree char *value = g_regex_replace(escape, written, -1, 0, "\\1", 0, NULL);
        add(line, arena, arena_strdup(arena, name), arena_strdup(arena, g_strstrip(value)), path);
    }
    return true;
}

static bool read_defaults(SubmitLine *line, const char *spark_home, Arena *arena, GError **error) {
    const char *folder = g_getenv("SPARK_CONF_DIR");
    if (!folder || !*folder) {
        folder = spark_home ? arena_printf(arena, "%s/conf", spark_home) : NULL;
    }
    const char *path = folder ? arena_printf(arena, "%s/spark-defaults.conf", folder) : NULL;
    return !path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) || read_properties(line, path, arena, error);
}

bool submit_line_read(SubmitLine *line, const char *const *arguments, const char *spark_home, Arena *arena,
                      GError **error) {
    SubmitLine given = {0};
    if (!read_options(&given, arguments, arena, error)) {
        return false;
    }
    *line = (SubmitLine){0};
    for (size_t i = 0; i < G_N_ELEMENTS(ENVIRONMENT); i++) {
        const char *value = g_getenv(ENVIRONMENT[i].origin);
        if (value && *value) {
            add(line, arena, ENVIRONMENT[i].name, value, ENVIRONMENT[i].origin);
        }
    }
    const SubmitSetting *file = find_last(&given, "--properties-file");
    const bool uses_defaults = !file || find_last(&given, "--load-spark-defaults");
    return (!uses_defaults || read_defaults(line, spark_home, arena, error)) &&
           (!file || read_properties(line, file->value, arena, error)) &&
           read_options(line, arguments, arena, error);
}
