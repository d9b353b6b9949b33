#include "faults/spark/launch/installation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INSTALL_SPARK \
    "Install Spark 3.4 or later (`pip install pyspark==4.1.2`, or conda-forge's pyspark) and a JDK, 17 or " \
    "later " \
    "(`apt install default-jdk-headless`), then put spark-submit on PATH or set SPARK_HOME"

enum {
    OLDEST_RELEASE = 304
};

static const char CORE_JAR_PREFIX[] = "spark-core_";

static const char *variable_or_null(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

bool spark_run_tool(const char *folder, const char *const *argv, int stream, GString *written,
                    ProcessResult *result, GError **error) {
    Capture capture = {.text = written};
    ProcessOptions options = {.argv = argv, .folder = folder, .tree = TREE_GROUP};
    options.streams[stream] = stream_capture(&capture);
    return process_run(&options, (ProcessLimits){0}, result, error) &&
           (result->ending == PROCESS_FINISHED || fail_testbed(error, "interrupted"));
}

// pip and conda keep the launchers apart from the rest, with a script that finds it.
static char *home_of_launcher(const char *launcher) {
    g_autofree char *real = realpath(launcher, NULL);
    g_autofree char *bin = g_path_get_dirname(real ? real : launcher);
    g_autofree char *finder = g_build_filename(bin, "find_spark_home.py", NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    ProcessResult result;
    if (spark_run_tool(NULL, (const char *[]){finder, NULL}, STDOUT_FILENO, found, &result, NULL)) {
        return g_strdup(g_strchomp(found->str));
    }
    return g_path_get_dirname(bin);
}

static const char *find_core_jar(Arena *arena, const char *home) {
    g_autoptr(GDir) jars = g_dir_open(arena_printf(arena, "%s/jars", home), 0, NULL);
    for (const char *name; jars && (name = g_dir_read_name(jars));) {
        if (g_str_has_prefix(name, CORE_JAR_PREFIX) && g_str_has_suffix(name, ".jar") &&
            strchr(name + strlen(CORE_JAR_PREFIX), '-')) {
            return arena_strdup(arena, name);
        }
    }
    return NULL;
}

bool spark_find_any(Arena *arena, SparkInstallation *spark, GError **error) {
    const char *named = variable_or_null("SPARK_HOME");
    g_autofree char *launcher = named ? NULL : g_find_program_in_path("spark-submit");
    if (!named && !launcher) {
        return fail_testbed(error, "this needs Apache Spark, which was not found. " INSTALL_SPARK);
    }
    g_autofree char *home = named ? g_canonicalize_filename(named, NULL) : home_of_launcher(launcher);
    spark->home = arena_strdup(arena, home);
    spark->core_jar = find_core_jar(arena, home);
    if (!spark->core_jar) {
        return fail_testbed(error, "%s leads to '%s', which has no jars/%s*.jar. " INSTALL_SPARK,
                            named ? "SPARK_HOME" : launcher, home, CORE_JAR_PREFIX);
    }
    const char *scala = spark->core_jar + strlen(CORE_JAR_PREFIX);
    const char *version = strchr(scala, '-') + 1;
    spark->scala_version = arena_printf(arena, "%.*s", (int)(version - 1 - scala), scala);
    spark->version = arena_printf(arena, "%.*s", (int)(strlen(version) - strlen(".jar")), version);
    char *rest = NULL;
    const long major = strtol(version, &rest, 10);
    spark->release = (int32_t)(100 * major + (*rest == '.' ? strtol(rest + 1, NULL, 10) : 0));
    return true;
}

bool spark_find(Arena *arena, SparkInstallation *spark, GError **error) {
    return spark_find_any(arena, spark, error) &&
           (spark->release >= OLDEST_RELEASE ||
            fail_testbed(error, "the Spark in %s is too old (%s). " INSTALL_SPARK, spark->home,
                         spark->version));
}

char *spark_find_jdk_tool(const char *name, GError **error) {
    const char *java_home = variable_or_null("JAVA_HOME");
    g_autofree char *wanted = java_home ? g_build_filename(java_home, "bin", name, NULL) : g_strdup(name);
    char *found = g_find_program_in_path(wanted);
    if (!found) {
        fail_testbed(
            error,
            "restage compiles its Spark plugin on first use, and %s was not found. Install a JDK, 17 or "
            "later (`apt install default-jdk-headless`), and put it on PATH or set JAVA_HOME",
            wanted);
    }
    return found;
}
