// Normally a child is given its streams, ties itself to us and runs its program. When it exits, SIGCHLD wakes
// the loop, what is left of its tree is killed, all are reaped, and the owner is told. The child is reaped
// only after the last signal has been sent: until then its id, which names its group and session too, cannot
// pass to a stranger. uv_spawn reaps first and runs nothing of ours before exec, so GLib does the fork.
//
// - A stream cannot be made, or the program cannot be run: the start fails, and no descriptor is left open.
// - We die, even of SIGKILL: the kernel kills the child. If we died before the tie held, it exits by itself.
// - The SIGCHLD was for another child, or for one that only stopped: it is ignored.
// - The owner will wait no longer: process_end takes the same route at once.
// - A descendant starts a session of its own: it has left the tree, and is left alone.
#include "engine/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int ours, theirs; // -1: none
} StreamEnds;

typedef struct {
    pid_t parent;
    bool own_session;
} ChildSetup;

// Between fork and exec, where only async-signal-safe calls may be made.
static void prepare_child(void *data) {
    const ChildSetup *setup = data;
    if (setup->own_session) {
        setsid();
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != setup->parent) {
        _exit(1);
    }
    for (int number = 1; number <= SIGSYS; number++) {
        if (number != SIGKILL && number != SIGSTOP) {
            signal(number, SIG_DFL);
        }
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void close_end(int descriptor) {
    if (descriptor >= 0) {
        close(descriptor);
    }
}

// The child's end is put above every destination, since GLib closes one that is its own destination.
static bool open_stream(const ProcessStream *stream, StreamEnds *ends, GError **error) {
    int pair[2] = {-1, -1};
    bool opened = true;
    switch (stream->kind) {
    case STREAM_NONE:
        return true;
    case STREAM_DESCRIPTOR:
        ends->theirs = fcntl(stream->descriptor, F_DUPFD_CLOEXEC, PROCESS_STREAMS);
        return ends->theirs >= 0 || errno == EBADF || fail_errno(error, "cannot copy a descriptor");
    case STREAM_SOCKET:
        opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0;
        break;
    case STREAM_CAPTURE:
        opened = pipe2(pair, O_CLOEXEC) == 0;
        break;
    }
    *ends = (StreamEnds){pair[0], opened ? fcntl(pair[1], F_DUPFD_CLOEXEC, PROCESS_STREAMS) : -1};
    opened = ends->theirs >= 0 || fail_errno(error, "cannot make a pipe");
    close_end(pair[1]);
    return opened;
}

static bool spawn(const ProcessOptions *options, const StreamEnds *ends, pid_t *id, GError **error) {
    int sources[PROCESS_STREAMS];
    int targets[PROCESS_STREAMS];
    size_t count = 0;
    for (int i = STDERR_FILENO + 1; i < PROCESS_STREAMS; i++) {
        if (ends[i].theirs >= 0) {
            sources[count] = ends[i].theirs;
            targets[count++] = i;
        }
    }
    const int output = ends[STDOUT_FILENO].theirs;
    const int errors = ends[STDERR_FILENO].theirs;
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                              (output < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL : 0) |
                              (errors < 0 ? G_SPAWN_STDERR_TO_DEV_NULL : 0);
    ChildSetup setup = {getpid(), options->tree != TREE_NONE};
    return g_spawn_async_with_pipes_and_fds(options->folder, options->argv, options->environment, flags,
                                            prepare_child, &setup, ends[STDIN_FILENO].theirs, output, errors,
                                            sources, targets, count, id, NULL, NULL, NULL, error);
}

// Reaps nothing. The answer's si_pid is 0 if there is no news.
static siginfo_t peek(const Process *process, int flags) {
    siginfo_t news = {0};
    (void)TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process->id, &news, flags | WNOWAIT));
    return news;
}

static void on_child_signal(uv_signal_t *handle, int number G_GNUC_UNUSED) {
    Process *process = handle->data;
    if (process->running && peek(process, WEXITED | WNOHANG).si_pid != 0) {
        process_end(process);
    }
}

static void stop_watching(Process *process) {
    if (process->on_exit) {
        uv_close((uv_handle_t *)&process->child_signal, NULL);
    }
}

bool process_start(Process *process, uv_loop_t *loop, const ProcessOptions *options, GError **error) {
    g_assert(!process->running);
    *process = (Process){.on_exit = process->on_exit, .owner = process->owner, .tree = options->tree};
    if (process->on_exit) { // before the fork, or a quick exit would be missed
        uv_signal_init(loop, &process->child_signal);
        process->child_signal.data = process;
        uv_signal_start(&process->child_signal, on_child_signal, SIGCHLD);
    }
    StreamEnds ends[PROCESS_STREAMS];
    bool opened = true;
    for (int i = 0; i < PROCESS_STREAMS; i++) {
        ends[i] = (StreamEnds){-1, -1};
        opened = opened && open_stream(&options->streams[i], &ends[i], error);
    }
    process->running = opened && spawn(options, ends, &process->id, error);
    for (int i = 0; i < PROCESS_STREAMS; i++) {
        const ProcessStream *stream = &options->streams[i];
        close_end(ends[i].theirs);
        if (!process->running) {
            close_end(ends[i].ours);
        } else if (stream->kind == STREAM_SOCKET) {
            uv_pipe_open(stream->socket, ends[i].ours);
        } else if (stream->kind == STREAM_CAPTURE) {
            process->captures[i] = stream->capture;
            capture_start(stream->capture, loop, ends[i].ours);
        }
    }
    if (!process->running) {
        stop_watching(process);
    }
    return process->running;
}

void process_signal(const Process *process, int number) {
    if (process->running) {
        kill(process->id, number);
    }
}

void process_suspend(const Process *process) {
    if (process->running) {
        kill(process->id, SIGSTOP);
        peek(process, WSTOPPED | WEXITED);
    }
}

static bool reap(pid_t which) {
    return TEMP_FAILURE_RETRY(waitpid(which, NULL, 0)) > 0;
}

// Orphans become our children, a generation at a time. Returns whether there were any.
static bool end_session(pid_t session) {
    bool found = false;
    for (bool reaped = true; reaped; found |= reaped) {
        reaped = false;
        g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
        for (const char *name; processes && (name = g_dir_read_name(processes));) {
            const pid_t member = (pid_t)strtol(name, NULL, 10);
            if (member > 0 && member != session && getsid(member) == session) {
                kill(member, SIGKILL);
                reaped |= reap(member);
            }
        }
    }
    return found;
}

void process_end(Process *process) {
    if (!process->running) {
        return;
    }
    const pid_t id = process->id;
    g_assert(id > 1); // kill gives 0 and -1 far wider meanings
    // The leader of a session cannot leave its group.
    kill(process->tree == TREE_NONE ? id : -id, SIGKILL);
    const siginfo_t death = peek(process, WEXITED);
    const bool exited = death.si_code == CLD_EXITED;
    process->exit = (ProcessExit){.status = exited ? death.si_status : 0,
                                  .signal = exited ? 0 : death.si_status,
                                  .left_orphans = process->tree == TREE_SESSION && end_session(id)};
    reap(id);
    process->running = false;
    while (process->tree == TREE_GROUP && reap(-id)) {
        process->exit.left_orphans = true;
    }
    for (int i = 0; i < PROCESS_STREAMS; i++) {
        if (process->captures[i]) {
            capture_finish(process->captures[i]);
        }
    }
    stop_watching(process);
    if (process->on_exit) {
        process->on_exit(process);
    }
}
