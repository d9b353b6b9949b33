#include "scenarios/runner/spark/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// A driver that is asked to stop first tells its cluster, and removes its own temporary files.
static const double GRACE_SECONDS = 10;

// A session holds even those descendants that start process groups of their own, as PySpark's workers do.
static void enter_own_session(void *unblocked) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, unblocked, NULL);
}

// Returns whether the leader has ended. `signals` may be -1.
static bool await_leader(int leader, int signals, double seconds, int *interruption) {
    struct pollfd watched[] = {{.fd = leader, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    const int limit_ms = seconds > 0 ? (int)MIN(seconds * 1000 + 1, INT_MAX) : -1;
    while (poll(watched, G_N_ELEMENTS(watched), limit_ms) < 0 && errno == EINTR) {
    }
    struct signalfd_siginfo received;
    if (watched[1].revents && read(signals, &received, sizeof received) == sizeof received) {
        *interruption = (int)received.ssi_signo;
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

static void supervise(pid_t leader, int handle, int signals, double time_limit, ProcessEnd *end) {
    if (!await_leader(handle, signals, time_limit, &end->interruption)) {
        end->timed_out = !end->interruption;
        kill(leader, SIGTERM);
        await_leader(handle, signals, GRACE_SECONDS, &end->interruption);
        kill(leader, SIGKILL);
    }
    siginfo_t death = {0};
    waitid(P_PID, (id_t)leader, &death, WEXITED | WNOWAIT);
    end->status = death.si_code == CLD_EXITED ? death.si_status : 128 + death.si_status;
    end_session(leader);
    waitpid(leader, NULL, 0);
}

static bool start_and_supervise(const ProcessRequest *request, sigset_t *stops, int signals, ProcessEnd *end,
                                GError **error) {
    GPid leader = 0;
    if (!g_spawn_async_with_fds(request->working_folder, request->argv, request->environment,
                                G_SPAWN_DO_NOT_REAP_CHILD, enter_own_session, stops, &leader,
                                request->streams[0], request->streams[1], request->streams[2], error)) {
        return false;
    }
    const int handle = (int)syscall(SYS_pidfd_open, leader, 0);
    if (handle < 0) {
        fail_errno(error, "cannot watch %s", request->argv[0]);
        kill(leader, SIGKILL);
        waitpid(leader, NULL, 0);
        return false;
    }
    supervise(leader, handle, signals, request->time_limit, end);
    close(handle);
    return true;
}

bool process_tree_run(const ProcessRequest *request, ProcessEnd *end, GError **error) {
    *end = (ProcessEnd){0};
    sigset_t stops;
    sigset_t before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    const int signals = signalfd(-1, &stops, SFD_CLOEXEC);
    if (signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
        return fail_errno(error, "cannot prepare to watch %s", request->argv[0]);
    }
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    const bool started = start_and_supervise(request, &stops, signals, end, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(signals);
    return started;
}
