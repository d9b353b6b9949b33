#include "scenarios/runner/run/supervise.h"

#include "engine/cluster/loop.h"
#include "engine/cluster/spawn.h"
#include "engine/process/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

typedef struct {
    const Drive *request;
    Verdict *verdict;
    Spawner spawner;
    uv_process_t driver;
    uv_pipe_t outcome_pipe;
    uv_timer_t backstop;
    uv_poll_t interrupt;
    GByteArray *outcome;
    char buffer[16 * 1024];
} Supervisor;

static const char DRIVER[] = "driver";

static void add_option(GStrvBuilder *words, const char *name, const char *value) {
    if (value) {
        g_autofree char *word = g_strdup_printf("--%s=%s", name, value);
        g_strv_builder_add(words, word);
    }
}

static void add_flag(GStrvBuilder *words, const char *flag, bool given) {
    if (given) {
        g_strv_builder_add(words, flag);
    }
}

// The scenario, the engine and the defect reach the driver in the trace's header.
static GStrv driver_arguments(const Drive *request) {
    const TrialOptions *options = request->options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, DRIVER);
    add_option(words, "trace", request->trace_path);
    add_option(words, "folder", request->folder);
    add_option(words, "inputs", request->scenario->folder);
    add_option(words, "program", options->program);
    add_option(words, "scheduler", options->scheduler.command);
    add_option(words, "output-dir", options->output_folder);
    add_option(words, "replay", options->replay);
    add_flag(words, "--confined", options->confined);
    add_flag(words, "--memcheck", options->memcheck);
    add_flag(words, "--assume-full-blocks", options->assume_full_blocks);
    add_flag(words, "--results-json", options->results_json);
    add_flag(words, "--progress", request->progress_fd >= 0);
    return g_strv_builder_end(words);
}

static int64_t timeout_ms(const Supervisor *supervisor) {
    const int64_t given = supervisor->request->options->timeout_ms;
    return given > 0 ? given : DEFAULT_TIMEOUT_MS;
}

// The driver leads a group of its own, and has not been waited for, so the number is still ours.
static void end_group(Supervisor *supervisor, GError *why) {
    verdict_set_error(supervisor->verdict, why);
    kill(-supervisor->driver.pid, SIGKILL);
}

static void on_timeout(uv_timer_t *timer) {
    GError *why = NULL;
    fail_testbed(&why, "timed out after %g s of wall time, which is no verdict (--timeout allows more)",
                 (double)timeout_ms(timer->data) / 1000);
    end_group(timer->data, why);
}

static void on_interrupt(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED) {
    uv_poll_stop(poll);
    end_group(poll->data, g_error_new_literal(RESTAGE_ERROR, ERROR_TESTBED, "interrupted"));
}

static void on_driver_exit(uv_process_t *process, int64_t status, int signal) {
    Supervisor *supervisor = process->data;
    if (status != 0 || signal != 0) {
        g_autofree char *how = describe_exit(&supervisor->spawner, DRIVER, status, signal);
        verdict_set_error(supervisor->verdict,
                          g_error_new(RESTAGE_ERROR, ERROR_TESTBED, "the driver ended with %s", how));
    }
    uv_close((uv_handle_t *)process, NULL);
    uv_close((uv_handle_t *)&supervisor->backstop, NULL);
    if (supervisor->interrupt.data) {
        uv_close((uv_handle_t *)&supervisor->interrupt, NULL);
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *buffer) {
    Supervisor *supervisor = handle->data;
    *buffer = uv_buf_init(supervisor->buffer, sizeof supervisor->buffer);
}

static void on_outcome(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    if (size < 0) {
        uv_close((uv_handle_t *)stream, NULL);
    } else {
        g_byte_array_append(((Supervisor *)stream->data)->outcome, (const guint8 *)buffer->base, (guint)size);
    }
}

static void watch(Supervisor *supervisor, uv_loop_t *loop) {
    uv_read_start((uv_stream_t *)&supervisor->outcome_pipe, lend_buffer, on_outcome);
    uv_timer_init(loop, &supervisor->backstop);
    supervisor->backstop.data = supervisor;
    uv_timer_start(&supervisor->backstop, on_timeout, (uint64_t)timeout_ms(supervisor), 0);
    if (interrupt_descriptor() >= 0 &&
        uv_poll_init(loop, &supervisor->interrupt, interrupt_descriptor()) == 0) {
        supervisor->interrupt.data = supervisor;
        uv_poll_start(&supervisor->interrupt, UV_READABLE, on_interrupt);
    }
}

// The driver's orphans are this process's children by now. While one is there, the group's number is ours.
static bool reap_group(pid_t group) {
    siginfo_t news;
    if (waitid(P_PGID, (id_t)group, &news, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return false;
    }
    kill(-group, SIGKILL);
    while (waitpid(-group, NULL, 0) > 0 || errno == EINTR) {
    }
    return true;
}

static void read_outcome(Supervisor *supervisor) {
    g_autoptr(GVariant) outcome = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(DRIVE_OUTCOME_TYPE), supervisor->outcome->data,
                                supervisor->outcome->len, false, NULL, NULL));
    drive_outcome_read(outcome, supervisor->verdict);
}

bool supervise_driver(const Drive *request, Verdict *verdict) {
    GError *error = NULL;
    uv_loop_t loop;
    if (!loop_init(&loop, &error)) {
        verdict_set_error(verdict, error);
        return false;
    }
    g_autoptr(GByteArray) outcome = g_byte_array_new();
    Supervisor supervisor = {
        .request = request,
        .verdict = verdict,
        .spawner = {request->options->program, request->folder, request->options->memcheck},
        .outcome = outcome};
    uv_pipe_init(&loop, &supervisor.outcome_pipe, false);
    supervisor.outcome_pipe.data = supervisor.driver.data = &supervisor;
    g_auto(GStrv) arguments = driver_arguments(request);
    const Spawn spawn = {
        .name = DRIVER,
        .arguments = (const char *const *)arguments,
        .own_group = true,
        .third = {request->progress_fd >= 0 ? UV_INHERIT_FD : UV_IGNORE, {.fd = request->progress_fd}},
        .fourth = {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = (uv_stream_t *)&supervisor.outcome_pipe}},
        .on_exit = on_driver_exit,
    };
    const bool started = spawn_process(&supervisor.spawner, &spawn, &loop, &supervisor.driver, &error);
    if (started) {
        watch(&supervisor, &loop);
    } else {
        verdict_set_error(verdict, error);
        uv_close((uv_handle_t *)&supervisor.outcome_pipe, NULL);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    if (!verdict->error) {
        read_outcome(&supervisor);
    }
    return started && reap_group(supervisor.driver.pid);
}
