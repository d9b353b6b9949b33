// Normally the process's log is opened in the run's folder, and both its outputs go there. If it can be, the
// process is a fork of this one, which saves loading the program and, under memcheck, starting valgrind.
// Otherwise it is the restage command, with valgrind in front under memcheck.
//
// - The log cannot be made, or the command cannot be run: the start fails, naming the process.
// - valgrind is missing: the error says how to install it.
// - The process ends badly: describe_exit quotes the end of its log.
#include "engine/cluster/spawn.h"

#include "engine/base/text.h"
#include "engine/cluster/valgrind.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SHOWN_STDERR_BYTES = 2000,
};

typedef struct {
    const Spawner *spawner;
    const Spawn *spawn;
    ProcessOptions options;
    GStrv words, environment;
    int log;
    GError *failure;
} Command;

static char *log_path(const Spawner *spawner, const char *name) {
    return g_strdup_printf("%s/%s.stderr", spawner->logs, name);
}

static void show_name_in_ps(const char *name) {
    g_autofree char *title = g_strconcat("restage ", name, NULL);
    uv_set_process_title(title);
    prctl(PR_SET_NAME, "restage"); // the short name, which libuv has changed too
}

static int run_forked(const int *streams, void *context) {
    const Spawner *spawner = ((const Command *)context)->spawner;
    const Spawn *spawn = ((const Command *)context)->spawn;
    show_name_in_ps(spawn->name);
    g_autoptr(GError) error = NULL;
    if ((spawner->memcheck && !valgrind_begin_child(spawner->logs, &error)) ||
        !spawn->function(streams, spawn->context, &error)) {
        print_text(stderr, "restage: %s\n", error->message);
    }
    if (spawner->memcheck) {
        valgrind_end_child();
    }
    return error ? (int)error_code(error) : 0;
}

static void prepare_fork(Command *command) {
    command->options.function = run_forked;
    command->options.context = command;
    command->options.keeps_descriptors = command->spawn->keeps_descriptors;
    if (command->spawner->memcheck) {
        valgrind_follow_forks(true);
    }
}

static void prepare_program(Command *command) {
    const Spawner *spawner = command->spawner;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *parent = g_strdup_printf("%d", getpid());
    if (spawner->memcheck) {
        valgrind_add_command(words, spawner->logs);
    }
    g_strv_builder_add_many(words, spawner->program, command->spawn->arguments[0], parent, NULL);
    g_strv_builder_addv(words, (const char **)command->spawn->arguments + 1);
    command->words = g_strv_builder_end(words);
    // GLib's slice allocator would hide errors and leaks from valgrind.
    command->environment = g_environ_setenv(g_get_environ(), "G_SLICE", "always-malloc", true);
    command->options.argv = (const char *const *)command->words;
    command->options.environment = (const char *const *)command->environment;
}

bool spawner_forks(const Spawner *spawner) {
    return spawner->may_fork && process_can_fork();
}

static bool command_prepare(Command *command, const Spawner *spawner, const Spawn *spawn) {
    g_autofree char *path = log_path(spawner, spawn->name);
    *command = (Command){spawner, spawn, .log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
    if (command->log < 0) {
        return fail_errno(&command->failure, "cannot create %s", path);
    }
    const ProcessStream log = stream_descriptor(command->log);
    command->options = (ProcessOptions){.folder = spawn->folder,
                                        .tree = spawn->tree,
                                        .shares_session = spawn->tree == TREE_GROUP,
                                        .streams = {spawn->input, log, log, spawn->third, spawn->fourth}};
    if (spawner_forks(spawner)) {
        prepare_fork(command);
    } else {
        prepare_program(command);
    }
    return true;
}

// Frees the command, and returns whether it was started.
static bool command_finish(Command *command, GError **error) {
    const bool memcheck = command->spawner->memcheck;
    g_autoptr(GError) failure = command->failure;
    g_strfreev(command->words);
    g_strfreev(command->environment);
    if (command->log >= 0) {
        close(command->log);
    }
    if (memcheck && command->options.function) {
        valgrind_follow_forks(false);
    }
    if (memcheck && g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        return fail_testbed(
            error, "--memcheck needs valgrind, which is not on PATH: install it (apt-get install valgrind)");
    }
    return !failure || fail_testbed(error, "cannot start %s: %s", command->spawn->name, failure->message);
}

bool spawn_start(const Spawner *spawner, const Spawn *spawn, uv_loop_t *loop, Process *process,
                 GError **error) {
    Command command;
    if (command_prepare(&command, spawner, spawn)) {
        process_start(process, loop, &command.options, &command.failure);
    }
    return command_finish(&command, error);
}

bool spawn_run(const Spawner *spawner, const Spawn *spawn, ProcessLimits limits, ProcessResult *result,
               GError **error) {
    Command command;
    if (command_prepare(&command, spawner, spawn) &&
        process_run(&command.options, limits, result, &command.failure)) {
        spawn_finish(spawner, spawn->name, result->exit);
    }
    return command_finish(&command, error);
}

void spawn_finish(const Spawner *spawner, const char *name, ProcessExit exit) {
    if (spawner->memcheck) {
        valgrind_file_report(spawner->logs, exit.id, name);
    }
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
    g_autofree char *path = log_path(spawner, name);
    g_autofree char *log = NULL;
    gsize length = 0;
    if (g_file_get_contents(path, &log, &length, NULL) && length > 0) {
        g_string_append_printf(text, ": %s", g_strstrip(log + length - MIN(length, SHOWN_STDERR_BYTES)));
    }
    return g_string_free(text, false);
}
