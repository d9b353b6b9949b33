// The user's Spark and JDK, and restage's Java side compiled against them.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"

typedef struct {
    const char *home;
    const char *core_jar; // its name, which holds the versions
    const char *scala_version;
} SparkInstallation;

// By SPARK_HOME, or else spark-submit on PATH. The error says what to install.
bool spark_find(Arena *arena, SparkInstallation *spark, GError **error);

// Writes the plugin's jar at `path`, from the user's cache if it has been compiled before.
bool spark_write_plugin(const SparkInstallation *spark, const char *path, GError **error);
