// The Java side is compiled against the user's Spark, or found in the cache, and started with that Spark's
// jars. It is greeted, and then answers one line at a time until its input is closed.
//
// - There is no Spark or no JDK, or the Java side does not compile: the error says what to install.
// - The JVM exits or falls silent: it is killed, and the error ends with its last words. That is the
//   testbed's failure. An exception in Spark's scheduler is not one, and comes as an answer.
#include "faults/schedulers/spark/jvm.h"

#include "faults/schedulers/program/child.h"
#include "faults/schedulers/program/same_core.h"
#include "faults/spark/launch/sources.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern const SourceSet SEAT_SOURCES;

enum {
    OLDEST_RELEASE = 204,
    START_LIMIT_MS = 10 * 60 * 1000,
    ANSWER_LIMIT_MS = 2 * 60 * 1000,
};

static const char *const JVM_OPTIONS[] = {
    // Every identity hash is 1. Spark walks sets of RDDs and jobs in the order of those hashes.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=2",
    "-XX:-OmitStackTraceInFastThrow",
    // Spark's scheduler is much code with no hot loop. With less inlined, it reaches its speed far sooner.
    "-XX:MaxInlineLevel=5",
    "-XX:FreqInlineSize=60",
    "-XX:InlineSmallCode=500",
    "-XX:LoopOptsCount=5",
    "-XX:LoopUnrollLimit=0",
    // It leaves this search by an exception for each task, which is slow unless it is caught where it is
    // thrown.
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=inline,org.apache.spark.scheduler.TaskSetManager::$anonfun$dequeueTaskHelper*",
    "-XX:+UseSerialGC",
    "-Xmn32m",
    "-XX:+UseTransparentHugePages",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    NULL,
};

struct Jvm {
    Child *child;
    char *title;
    GStrv greeting; // "PROCESS/task/THREAD" of the thread that answers, then what jvm_greeting returns
    SameCore same_core;
};

static GStrv command_line(const SparkInstallation *spark, GError **error) {
    g_autofree char *java = spark_find_jdk_tool("java", error);
    static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER; // or each of a search's threads would
    pthread_mutex_lock(&compiling);
    g_autofree char *jar = java ? sources_jar(&SEAT_SOURCES, spark, NULL, error) : NULL;
    pthread_mutex_unlock(&compiling);
    if (!jar) {
        return NULL;
    }
    g_autofree char *class_path = g_strdup_printf("%s:%s/jars/*", jar, spark->home);
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    // Answers get a descriptor of their own, since the JVM, or an agent in it, may print anything. Ctrl-C
    // is for restage to act on.
    g_strv_builder_add_many(line, "sh", "-c", "trap '' INT; exec \"$@\" 3>&1 1>&2", "sh", NULL);
    g_strv_builder_add_many(line, "env", "-u", "SPARK_LOCAL_DIRS", "SPARK_LOCAL_IP=127.0.0.1",
                            "SPARK_LOCAL_HOSTNAME=localhost", java, NULL);
    g_strv_builder_addv(line, (const char **)JVM_OPTIONS);
    g_strv_builder_add_many(line, "-cp", class_path, "restage.seat.Main", NULL);
    return g_strv_builder_end(line);
}

static const char *ask_within(Jvm *jvm, const GString *question, int32_t limit_ms, size_t *length,
                              GError **error) {
    g_autoptr(GError) cause = NULL;
    const char *line = child_ask(jvm->child, question, limit_ms, length, &cause);
    if (!line) {
        child_stop(jvm->child);
        g_autofree char *log = g_strchomp(g_strdup(child_log(jvm->child)));
        fail_testbed(error, "the JVM that holds %s %s%s%s", jvm->title, cause->message, *log ? ":\n" : "",
                     log);
    }
    return line;
}

static bool greet(Jvm *jvm, GError **error) {
    g_autoptr(GString) hello = g_string_new("hello \n");
    size_t length = 0;
    const char *line = ask_within(jvm, hello, START_LIMIT_MS, &length, error);
    if (line) {
        g_autofree char *words = g_strchomp(g_strndup(line, length));
        jvm->greeting = g_strsplit(words, "\t", -1);
        g_autofree char *own = g_strdup_printf("%d/task/", child_id(jvm->child));
        if (g_str_has_prefix(words, own)) { // it is not if `java` is a script
            jvm->same_core.partner = (pid_t)strtol(words + strlen(own), NULL, 10);
        }
    }
    return line != NULL;
}

Jvm *jvm_start(GError **error) {
    g_autoptr(Arena) arena = arena_new();
    SparkInstallation spark;
    if (!spark_find_any(arena, &spark, error)) {
        return NULL;
    }
    if (spark.release < OLDEST_RELEASE) {
        fail_testbed(error, "--scheduler spark needs Spark 2.4 or later, and the one in %s is %s", spark.home,
                     spark.version);
        return NULL;
    }
    g_auto(GStrv) argv = command_line(&spark, error);
    // In a session of its own, Linux would give it a share of the CPU of its own, and a wait for each turn.
    Child *child = argv ? child_start(argv, TREE_NONE, error) : NULL;
    if (!child) {
        return NULL;
    }
    Jvm *jvm = g_new(Jvm, 1);
    *jvm = (Jvm){.child = child, .title = g_strdup_printf("the scheduler of Spark %s", spark.version)};
    if (!greet(jvm, error)) {
        g_clear_pointer(&jvm, jvm_free);
    }
    return jvm;
}

void jvm_free(Jvm *jvm) {
    if (jvm) {
        same_core_release(&jvm->same_core);
        child_free(jvm->child);
        g_strfreev(jvm->greeting);
        g_free(jvm->title);
        g_free(jvm);
    }
}

const char *const *jvm_greeting(const Jvm *jvm) {
    return (const char *const *)jvm->greeting + 1;
}

void jvm_share_core(Jvm *jvm, bool shared) {
    if (shared) {
        same_core_bind(&jvm->same_core);
    } else {
        same_core_release(&jvm->same_core);
    }
}

const char *jvm_ask(Jvm *jvm, const GString *question, size_t *length, GError **error) {
    return ask_within(jvm, question, ANSWER_LIMIT_MS, length, error);
}
