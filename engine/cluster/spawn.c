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

static uv_stdio_container_t inherit(int file) {
    return (uv_stdio_container_t){.flags = file < 0 ? UV_IGNORE : UV_INHERIT_FD, .data.fd = file};
}

bool spawn_process(const Spawner *spawner, const Spawn *spawn, uv_loop_t *loop, uv_process_t *process,
                   GError **error) {
    g_autoptr(GError) no_log = NULL;
    const int log = open_log(spawner, spawn->name, "stderr", &no_log);
    const int report =
        spawner->memcheck && !no_log ? open_log(spawner, spawn->name, "valgrind", &no_log) : -1;
    uv_stdio_container_t stdio[] = {spawn->input, inherit(log),  inherit(log),
                                    spawn->third, spawn->fourth, [VALGRIND_LOG_FD] = inherit(report)};
    g_auto(GStrv) words = command_line(spawner, spawn);
    // GLib's slice allocator would hide errors and leaks from valgrind.
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "G_SLICE", "always-malloc", true);
    const uv_process_options_t options = {.exit_cb = spawn->on_exit,
                                          .file = words[0],
                                          .args = words,
                                          .env = environment,
                                          .cwd = spawn->folder,
                                          .flags = spawn->own_group ? UV_PROCESS_DETACHED : 0,
                                          .stdio = stdio,
                                          .stdio_count = G_N_ELEMENTS(stdio)};
    const int status = no_log ? 0 : uv_spawn(loop, process, &options);
    if (log >= 0) {
        close(log);
    }
    if (report >= 0) {
        close(report);
    }
    if (no_log) {
        g_propagate_error(error, g_steal_pointer(&no_log));
        return false;
    }
    if (status != 0) {
        uv_close((uv_handle_t *)process, NULL);
    }
    if (status == UV_ENOENT && spawner->memcheck) {
        return fail_testbed(
            error, "--memcheck needs valgrind, which is not on PATH: install it (apt-get install valgrind)");
    }
    return status == 0 || fail_testbed(error, "cannot start %s: %s", spawn->name, uv_strerror(status));
}

bool die_with_parent(const char *parent_id, GError **error) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) {
        return fail_errno(error, "cannot tie this process to its parent");
    }
    // The parent may have ended before that took effect.
    return getppid() == g_ascii_strtoll(parent_id, NULL, 10) ||
           fail_input(error, "only restage itself starts this command");
}

char *describe_exit(const Spawner *spawner, const char *name, int64_t status, int signal) {
    GString *text = g_string_new(NULL);
    if (signal != 0) {
        g_string_printf(text, "signal %d (%s)", signal, g_strsignal(signal));
    } else {
        g_string_printf(text, "exit status %d", (int)status);
    }
    g_autofree char *path = g_strdup_printf("%s/%s.stderr", spawner->logs, name);
    g_autofree char *log = NULL;
    gsize length = 0;
    if (g_file_get_contents(path, &log, &length, NULL) && length > 0) {
        g_string_append_printf(text, ": %s", g_strstrip(log + length - MIN(length, SHOWN_STDERR_BYTES)));
    }
    return g_string_free(text, false);
}
