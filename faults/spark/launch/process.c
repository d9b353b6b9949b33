#include "faults/spark/launch/process.h"

#include "engine/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE_MS = 10 * 1000 // a driver that is asked to stop first tells its cluster
};

// A session holds even those descendants that start process groups of their own, as PySpark's workers do.
static void enter_own_session(G_GNUC_UNUSED void *unused) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
}

// Returns whether the leader has ended. `interrupt` may be -1.
static bool await_leader(int leader, int interrupt, int64_t timeout_ms) {
    struct pollfd watched[] = {{.fd = leader, .events = POLLIN}, {.fd = interrupt, .events = POLLIN}};
    const int limit = timeout_ms > 0 ? (int)MIN(timeout_ms, INT_MAX) : -1;
    while (poll(watched, G_N_ELEMENTS(watched), limit) < 0 && errno == EINTR) {
    }
    return watched[0].revents != 0;
}

// The dead leader is not reaped yet, so the session's number is still ours. Orphans become our children, a
// generation at a time.
static void end_session(pid_t session) {
    for (bool reaped = true; reaped;) {
        reaped = false;
        g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
        for (const char *name; processes && (name = g_dir_read_name(processes));) {
            const pid_t process = (pid_t)strtol(name, NULL, 10);
            if (process > 0 && process != session && getsid(process) == session) {
                kill(process, SIGKILL);
                reaped |= waitpid(process, NULL, 0) == process;
            }
        }
    }
}

static bool supervise(pid_t leader, const ProcessRequest *request, GError **error) {
    const int handle = (int)syscall(SYS_pidfd_open, leader, 0);
    if (handle < 0) {
        return fail_errno(error, "cannot watch %s", request->argv[0]);
    }
    const bool ended = await_leader(handle, interrupt_descriptor(), request->timeout_ms);
    if (!ended) {
        kill(leader, SIGTERM);
        await_leader(handle, -1, GRACE_MS);
    }
    close(handle);
    if (interrupted()) {
        return fail_testbed(error, "interrupted");
    }
    return ended || fail_testbed(error, "Spark had not finished after %g s; --timeout raises that limit",
                                 (double)request->timeout_ms / 1000);
}

// GLib closes the descriptors that it is given, in the child, even where one is its own destination.
static bool spawn(const ProcessRequest *request, GPid *leader, GError **error) {
    int copies[G_N_ELEMENTS(request->streams)];
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        copies[i] = fcntl(request->streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    const bool spawned = g_spawn_async_with_fds(request->working_folder, request->argv, request->environment,
                                                G_SPAWN_DO_NOT_REAP_CHILD, enter_own_session, NULL, leader,
                                                copies[0], copies[1], copies[2], error);
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        if (copies[i] >= 0) {
            close(copies[i]);
        }
    }
    return spawned;
}

bool process_tree_run(const ProcessRequest *request, int *status, GError **error) {
    GPid leader = 0;
    if (!spawn(request, &leader, error)) {
        return false;
    }
    const bool ended = supervise(leader, request, error);
    kill(leader, SIGKILL);
    siginfo_t death = {0};
    waitid(P_PID, (id_t)leader, &death, WEXITED | WNOWAIT);
    *status = death.si_code == CLD_EXITED ? death.si_status : 128 + death.si_status;
    end_session(leader);
    waitpid(leader, NULL, 0);
    return ended;
}
