// One spark-submit with the fault plugin added. All that it leaves is in a private folder.
#pragma once

#include "engine/trace/trace.h"
#include "faults/spark/launch/installation.h"
#include "faults/spark/launch/plugin_faults.h"
#include "faults/spark/launch/process.h"
#include "faults/spark/launch/submit_line.h"

#define SPARK_PLUGIN_JAR "restage-spark.jar"
#define SPARK_EVENT_LOG "events.jsonl"

typedef struct {
    Arena *arena;
    const char *folder;
    SparkInstallation spark;
    SparkFaults faults;
    SubmitLine line;
    const char *configuration;  // a folder in place of the user's conf/, or NULL
    const char *const *program; // NULL, or a Python program that calls spark-submit itself, with `line`
    const char *keeper;         // NULL, or a socket to ask before any local file is changed
    bool is_brief;              // it will be over too soon for the JVM's optimizing compiler to pay
} SparkApplication;

const char *spark_application_path(const SparkApplication *application, const char *name);

// An application has a log for each of its SparkContexts, which count from 0.
const char *spark_event_log_path(Arena *arena, const char *folder, int32_t context);

// A file that the Java side left, or NULL.
const char *spark_application_note(const SparkApplication *application, const char *name);

// Fills in the request's command and environment, and runs it. The application's own failure is no error;
// a refusal by the plugin is an ERROR_INPUT.
bool spark_application_run(const SparkApplication *application, ProcessRequest request, int *status,
                           GError **error);
