// Normally the process's log is opened in the run's folder, and engine/process starts the restage command
// with both its outputs going there. With memcheck, valgrind is put in front, and gets a log of its own.
//
// - A log cannot be made, or the command cannot be run: the start fails, naming the process.
// - valgrind is missing: the error says how to install it.
// - The process ends badly: describe_exit quotes the end of its log.
#include "engine/cluster/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    VALGRIND_LOG_FD = 5,
    SHOWN_STDERR_BYTES = 2000,
};

// Quiet, so that a report is empty unless something is wrong. Errors are written as they happen, which is
// what lets a process that is later killed still fail the run.
static const char *const VALGRIND[] = {
    "valgrind",
    "--command-line-only=yes",
    "--quiet",
    "--log-fd=5",
    "--vgdb=no",
    "--child-silent-after-fork=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite,indirect,possible",
    "--read-inline-info=no",
    "--num-callers=24",
    NULL,
};

static int open_log(const Spawner *spawner, const char *name, const char *extension, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.%s", spawner->logs, name, extension);
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0) {
        fail_errno(error, "cannot create %s", path);
    }
    return file;
}

static GStrv command_line(const Spawner *spawner, const Spawn *spawn) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *parent = g_strdup_printf("%d", getpid());
    if (spawner->memcheck) {
        g_strv_builder_addv(words, (const char **)VALGRIND);
    }
    g_strv_builder_add_many(words, spawner->program, spawn->arguments[0], parent, NULL);
    g_strv_builder_addv(words, (const char **)spawn->arguments + 1);
    return g_strv_builder_end(words);
}

typedef struct {
    ProcessOptions options;
    GStrv words, environment;
    int log, report;
    GError *failure;
} Command;

static bool command_prepare(Command *command, const Spawner *spawner, const Spawn *spawn) {
    *command = (Command){.words = command_line(spawner, spawn),
                         // GLib's slice allocator would hide errors and leaks from valgrind.
                         .environment = g_environ_setenv(g_get_environ(), "G_SLICE", "always-malloc", true),
                         .report = -1};
    command->log = open_log(spawner, spawn->name, "stderr", &command->failure);
    if (spawner->memcheck && !command->failure) {
        command->report = open_log(spawner, spawn->name, "valgrind", &command->failure);
    }
    const ProcessStream log = stream_descriptor(command->log);
    command->options = (ProcessOptions){
        .argv = (const char *const *)command->words,
        .environment = (const char *const *)command->environment,
        .folder = spawn->folder,
        .tree = spawn->tree,
        .streams = {spawn->input, log, log, spawn->third,
                    spawn->fourth, [VALGRIND_LOG_FD] = stream_descriptor(command->report)},
    };
    return !command->failure;
}

// Frees the command, and returns whether it was started.
static bool command_finish(Command *command, const Spawner *spawner, const Spawn *spawn, GError **error) {
    g_autoptr(GError) failure = command->failure;
    g_strfreev(command->words);
    g_strfreev(command->environment);
    if (command->log >= 0) {
        close(command->log);
    }
    if (command->report >= 0) {
        close(command->report);
    }
    if (spawner->memcheck && g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        return fail_testbed(
            error, "--memcheck needs valgrind, which is not on PATH: install it (apt-get install valgrind)");
    }
    return !failure || fail_testbed(error, "cannot start %s: %s", spawn->name, failure->message);
}

bool spawn_start(const Spawner *spawner, const Spawn *spawn, uv_loop_t *loop, Process *process,
                 GError **error) {
    Command command;
    if (command_prepare(&command, spawner, spawn)) {
        process_start(process, loop, &command.options, &command.failure);
    }
    return command_finish(&command, spawner, spawn, error);
}

bool spawn_run(const Spawner *spawner, const Spawn *spawn, ProcessLimits limits, ProcessResult *result,
               GError **error) {
    Command command;
    if (command_prepare(&command, spawner, spawn)) {
        process_run(&command.options, limits, result, &command.failure);
    }
    return command_finish(&command, spawner, spawn, error);
}

bool die_with_parent(const char *parent_id, GError **error) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) {
        return fail_errno(error, "cannot tie this process to its parent");
    }
    // The parent may have ended before that took effect.
    return getppid() == g_ascii_strtoll(parent_id, NULL, 10) ||
           fail_input(error, "only restage itself starts this command");
}

char *describe_exit(const Spawner *spawner, const char *name, ProcessExit exit) {
    GString *text = g_string_new(NULL);
    if (exit.signal != 0) {
        g_string_printf(text, "signal %d (%s)", exit.signal, g_strsignal(exit.signal));
    } else {
        g_string_printf(text, "exit status %d", exit.status);
    }
    g_autofree char *path = g_strdup_printf("%s/%s.stderr", spawner->logs, name);
    g_autofree char *log = NULL;
    gsize length = 0;
    if (g_file_get_contents(path, &log, &length, NULL) && length > 0) {
        g_string_append_printf(text, ": %s", g_strstrip(log + length - MIN(length, SHOWN_STDERR_BYTES)));
    }
    return g_string_free(text, false);
}
