#include "faults/spark/launch/installation.h"

#include "engine/base/files.h"
#include "engine/process/run.h"
#include "faults/spark/launch/java_sources.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INSTALL_SPARK \
    "Install Spark 4 (`pip install pyspark==4.1.2`, or conda-forge's pyspark) and a JDK, 17 or later " \
    "(`apt install default-jdk-headless`), then put spark-submit on PATH or set SPARK_HOME"

static const char CORE_JAR_PREFIX[] = "spark-core_";

static const char *variable_or_null(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

// Runs a short-lived tool, and collects what it writes to one of its streams.
static bool run_tool(const char *folder, const char *const *argv, int stream, GString *written,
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
    if (run_tool(NULL, (const char *[]){finder, NULL}, STDOUT_FILENO, found, &result, NULL)) {
        return g_strdup(g_strchomp(found->str));
    }
    return g_path_get_dirname(bin);
}

static const char *find_core_jar(Arena *arena, const char *home) {
    g_autoptr(GDir) jars = g_dir_open(arena_printf(arena, "%s/jars", home), 0, NULL);
    for (const char *name; jars && (name = g_dir_read_name(jars));) {
        if (g_str_has_prefix(name, CORE_JAR_PREFIX) && strchr(name + strlen(CORE_JAR_PREFIX), '-')) {
            return arena_strdup(arena, name);
        }
    }
    return NULL;
}

bool spark_find(Arena *arena, SparkInstallation *spark, GError **error) {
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
    if (strtol(version, NULL, 10) < 4) {
        return fail_testbed(error, "the Spark in %s is too old (%s). " INSTALL_SPARK, home, spark->core_jar);
    }
    return true;
}

// From the JDK that Spark itself will pick.
static char *find_jdk_tool(const char *name, GError **error) {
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

static bool run_jdk_tool(const char *folder, const char *const *argv, GError **error) {
    g_autoptr(GString) complaints = g_string_new(NULL);
    ProcessResult result;
    if (!run_tool(folder, argv, STDERR_FILENO, complaints, &result, error)) {
        return false;
    }
    return (result.exit.status == 0 && result.exit.signal == 0) ||
           fail_testbed(error,
                        "%s could not build the Spark plugin, which is tested with Spark 4.1.2 "
                        "and JDK 17:\n%.2000s",
                        argv[0], complaints->str);
}

static bool compile(const SparkInstallation *spark, const char *folder, const char *jar_path,
                    GError **error) {
    g_autofree char *javac = find_jdk_tool("javac", error);
    g_autofree char *jar = javac ? find_jdk_tool("jar", error) : NULL;
    if (!jar) {
        return false;
    }
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        return fail_errno(error, "cannot create %s", folder);
    }
    g_autofree char *class_path = g_build_filename(spark->home, "jars", "*", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, javac, "-J-XX:TieredStopAtLevel=1", "--release", "17", "-encoding",
                            "UTF-8", "-nowarn", "-proc:none", "-cp", class_path, "-d", "classes", NULL);
    for (size_t i = 0; i < JAVA_SOURCE_COUNT; i++) {
        g_autofree char *path = g_build_filename(folder, JAVA_SOURCES[i].name, NULL);
        if (!write_new_file(path, JAVA_SOURCES[i].text, strlen(JAVA_SOURCES[i].text), error)) {
            return false;
        }
        g_strv_builder_add(command, JAVA_SOURCES[i].name);
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return run_jdk_tool(folder, (const char *const *)argv, error) &&
           run_jdk_tool(folder, (const char *[]){jar, "cf", jar_path, "-C", "classes", ".", NULL}, error);
}

static char *cached_jar_path(const SparkInstallation *spark) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)spark->core_jar, -1);
    for (size_t i = 0; i < JAVA_SOURCE_COUNT; i++) {
        g_checksum_update(checksum, (const guchar *)JAVA_SOURCES[i].text, -1);
    }
    return g_strdup_printf("%s/restage/plugins/%.32s.jar", g_get_user_cache_dir(),
                           g_checksum_get_string(checksum));
}

bool spark_write_plugin(const SparkInstallation *spark, const char *path, GError **error) {
    g_autofree char *cached = cached_jar_path(spark);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (g_file_get_contents(cached, &bytes, &length, NULL)) {
        return write_new_file(path, bytes, length, error);
    }
    g_autofree char *folder = g_strconcat(path, ".sources", NULL);
    if (!compile(spark, folder, path, error) || !g_file_get_contents(path, &bytes, &length, error)) {
        return false;
    }
    // A cache that cannot be written only costs the next run the same two seconds.
    g_autofree char *cache = g_path_get_dirname(cached);
    g_mkdir_with_parents(cache, 0700);
    g_file_set_contents(cached, bytes, (gssize)length, NULL);
    return true;
}
