// The user's Spark and JDK.
#pragma once

#include "engine/base/arena.h"
#include "engine/process/run.h"

typedef struct {
    const char *home;
    const char *core_jar; // its name, which holds the versions
    const char *scala_version;
    const char *version; // "3.5.5"
    int32_t release;     // 100 times its first number, and its second: 305
} SparkInstallation;

// By SPARK_HOME, or else spark-submit on PATH. The error says what to install.
bool spark_find_any(Arena *arena, SparkInstallation *spark, GError **error);

// Also refuses a release that is too old for the plugin.
bool spark_find(Arena *arena, SparkInstallation *spark, GError **error);

// The path of "java", "javac" or "jar", in the JDK that Spark itself will pick.
char *spark_find_jdk_tool(const char *name, GError **error);

// Runs a short-lived tool, and collects what it writes to one of its streams.
bool spark_run_tool(const char *folder, const char *const *argv, int stream, GString *written,
                    ProcessResult *result, GError **error);
