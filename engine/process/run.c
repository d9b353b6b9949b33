// Normally the program exits by itself, which closes every handle and so ends the loop.
//
// - Time runs out, or Ctrl-C comes (interrupt.h): the program gets SIGTERM if it has a grace period.
// Whichever
//   came first is the ending, however the program then exits.
// - It has no grace period, or outlasts it: it is killed with its tree.
#include "engine/process/run.h"

#include "engine/process/interrupt.h"
#include "engine/process/loop.h"

#include <signal.h>

typedef struct {
    Process process;
    ProcessLimits limits;
    ProcessEnding ending;
    uv_timer_t timer;
    uv_poll_t interrupt; // in use if it has data
} Watch;

static void on_grace_over(uv_timer_t *timer) {
    process_end(&((Watch *)timer->data)->process);
}

static void cut_short(Watch *watch, ProcessEnding why) {
    if (watch->ending != PROCESS_FINISHED) {
        return;
    }
    watch->ending = why;
    if (watch->limits.grace_ms > 0) {
        process_signal(&watch->process, SIGTERM);
        uv_timer_start(&watch->timer, on_grace_over, (uint64_t)watch->limits.grace_ms, 0);
    } else {
        process_end(&watch->process);
    }
}

static void on_timeout(uv_timer_t *timer) {
    cut_short(timer->data, PROCESS_TIMED_OUT);
}

static void on_interrupt(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED) {
    uv_poll_stop(poll);
    cut_short(poll->data, PROCESS_INTERRUPTED);
}

static void on_process_exit(Process *process) {
    Watch *watch = process->owner;
    uv_close((uv_handle_t *)&watch->timer, NULL);
    if (watch->interrupt.data) {
        uv_close((uv_handle_t *)&watch->interrupt, NULL);
    }
}

static void start_watching(Watch *watch, uv_loop_t *loop) {
    uv_timer_init(loop, &watch->timer);
    watch->timer.data = watch;
    if (watch->limits.timeout_ms > 0) {
        uv_timer_start(&watch->timer, on_timeout, (uint64_t)watch->limits.timeout_ms, 0);
    }
    if (interrupt_descriptor() >= 0 && uv_poll_init(loop, &watch->interrupt, interrupt_descriptor()) == 0) {
        watch->interrupt.data = watch;
        uv_poll_start(&watch->interrupt, UV_READABLE, on_interrupt);
    }
}

bool process_run(const ProcessOptions *options, ProcessLimits limits, ProcessResult *result, GError **error) {
    uv_loop_t loop;
    if (!loop_init(&loop, error)) {
        return false;
    }
    Watch watch = {.process = {.on_exit = on_process_exit, .owner = &watch}, .limits = limits};
    const bool started = process_start(&watch.process, &loop, options, error);
    if (started) {
        start_watching(&watch, &loop);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    *result = (ProcessResult){watch.ending, watch.process.exit};
    return started;
}
