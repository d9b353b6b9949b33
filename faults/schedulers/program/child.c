#include "faults/schedulers/program/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    LOG_KEPT = 4 * 1024,
    LONGEST_LINE_MIB = 64,
    EXIT_GRACE_MS = 1000,
};

struct Child {
    GPid pid; // 0 once reaped
    int wait_status;
    // The reading end stays open here too, so that writing to a dead child cannot raise SIGPIPE.
    int input[2];
    int output, errors; // -1 after the end
    GString *received;
    size_t consumed; // the part of `received` that has been returned
    GString *log;
};

static void tie_to_parent(gpointer parent) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(const pid_t *)parent) {
        _exit(1);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void close_end(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
        *descriptor = -1;
    }
}

static bool spawn(Child *child, char **argv, GError **error) {
    if (pipe2(child->input, O_CLOEXEC) != 0) {
        return fail_errno(error, "could not be given a pipe");
    }
    pid_t parent = getpid();
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, tie_to_parent,
                                          &parent, child->input[0], -1, -1, NULL, NULL, 0, &child->pid, NULL,
                                          &child->output, &child->errors, &cause)) {
        return fail_input(error, "could not start: %s", cause->message);
    }
    fcntl(child->input[1], F_SETFL, O_NONBLOCK);
    fcntl(child->errors, F_SETFL, O_NONBLOCK);
    return true;
}

Child *child_start(char **argv, GError **error) {
    Child *child = g_new(Child, 1);
    *child = (Child){.input = {-1, -1},
                     .output = -1,
                     .errors = -1,
                     .received = g_string_new(NULL),
                     .log = g_string_new(NULL)};
    if (!spawn(child, argv, error)) {
        child_free(child);
        return NULL;
    }
    return child;
}

static void read_some(int *descriptor, GString *into) {
    char bytes[READ_SIZE];
    const ssize_t count = read(*descriptor, bytes, sizeof bytes);
    if (count > 0) {
        g_string_append_len(into, bytes, count);
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        close_end(descriptor);
    }
}

static void read_log(Child *child) {
    read_some(&child->errors, child->log);
    if (child->log->len > LOG_KEPT) {
        g_string_erase(child->log, 0, (gssize)(child->log->len - LOG_KEPT));
    }
}

static int64_t deadline_in(int32_t milliseconds) {
    return g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

// False once the deadline has passed.
static bool poll_until(struct pollfd *ends, nfds_t count, int64_t deadline) {
    const int64_t left = deadline - g_get_monotonic_time();
    return left > 0 && poll(ends, count, (int)(left / G_TIME_SPAN_MILLISECOND) + 1) != 0;
}

// Its standard error closes when it exits.
static bool exits_soon(Child *child) {
    const int64_t deadline = deadline_in(EXIT_GRACE_MS);
    while (child->errors >= 0 && poll_until(&(struct pollfd){child->errors, POLLIN, 0}, 1, deadline)) {
        read_log(child);
    }
    return child->errors < 0;
}

void child_stop(Child *child) {
    if (child->pid > 0) {
        kill(-child->pid, SIGKILL);
        kill(child->pid, SIGKILL); // in case it has left its group
        (void)TEMP_FAILURE_RETRY(waitpid(child->pid, &child->wait_status, 0));
        child->pid = 0;
        if (child->errors >= 0) {
            read_log(child);
        }
    }
}

void child_free(Child *child) {
    if (!child) {
        return;
    }
    close_end(&child->input[1]);
    if (child->pid > 0) {
        exits_soon(child);
    }
    child_stop(child);
    close_end(&child->input[0]);
    close_end(&child->output);
    close_end(&child->errors);
    g_string_free(child->received, TRUE);
    g_string_free(child->log, TRUE);
    g_free(child);
}

static bool fail_ended(Child *child, GError **error) {
    const bool exited = exits_soon(child);
    child_stop(child);
    if (WIFEXITED(child->wait_status)) {
        return fail_input(error, "exited with status %d", WEXITSTATUS(child->wait_status));
    }
    const int signal = WTERMSIG(child->wait_status);
    return exited || signal != SIGKILL ? fail_input(error, "died of SIG%s", sigabbrev_np(signal) ?: "NAL")
                                       : fail_input(error, "closed its standard output");
}

static size_t write_some(const Child *child, const GString *question, size_t sent) {
    const ssize_t count = write(child->input[1], question->str + sent, question->len - sent);
    return sent + (size_t)MAX(count, 0);
}

static bool exchange(Child *child, const GString *question, int32_t limit_ms, GError **error) {
    const int64_t deadline = deadline_in(limit_ms);
    GString *received = child->received;
    size_t sent = write_some(child, question, 0);
    size_t searched = 0;
    for (;;) {
        const bool answered = memchr(received->str + searched, '\n', received->len - searched) != NULL;
        if (answered && sent == question->len) {
            return true;
        }
        searched = answered ? searched : received->len;
        if (child->output < 0) {
            return fail_ended(child, error);
        }
        if (received->len > (size_t)LONGEST_LINE_MIB << 20) {
            return fail_input(error, "wrote an answer of more than %d MiB", LONGEST_LINE_MIB);
        }
        struct pollfd ends[] = {{child->output, POLLIN, 0},
                                {child->errors, POLLIN, 0},
                                {sent < question->len ? child->input[1] : -1, POLLOUT, 0}};
        if (!poll_until(ends, G_N_ELEMENTS(ends), deadline)) {
            return fail_testbed(error, "gave no whole line in %g s (does it flush its standard output?)",
                                limit_ms / 1000.0);
        }
        if (ends[0].revents) {
            read_some(&child->output, received);
        }
        if (ends[1].revents) {
            read_log(child);
        }
        if (ends[2].revents) {
            sent = write_some(child, question, sent);
        }
    }
}

const char *child_ask(Child *child, const GString *question, int32_t limit_ms, size_t *length,
                      GError **error) {
    GString *received = child->received;
    g_string_erase(received, 0, (gssize)child->consumed);
    child->consumed = 0;
    if (!exchange(child, question, limit_ms, error)) {
        return NULL;
    }
    *length = (size_t)((const char *)memchr(received->str, '\n', received->len) - received->str);
    child->consumed = *length + 1;
    return received->str;
}

const char *child_log(const Child *child) {
    return child->log->str;
}
