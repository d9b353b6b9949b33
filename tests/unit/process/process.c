#include "engine/process/interrupt.h"
#include "engine/process/loop.h"
#include "engine/process/run.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"bash", "-c", script, NULL})

TestSuite(process, .timeout = 120);

static ProcessResult run_shell(const char *script, ProcessTree tree, ProcessLimits limits, Capture *output) {
    const ProcessOptions options = {
        .argv = SHELL(script), .tree = tree, .streams = {[1] = stream_capture(output)}};
    ProcessResult result;
    cr_assert(process_run(&options, limits, &result, NULL));
    return result;
}

static bool has_no_children(void) {
    return waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD;
}

Test(process, tells_an_exit_from_a_signal_and_resets_ignored_signals) {
    g_autoptr(GString) text = g_string_new(NULL);
    ProcessResult result =
        run_shell("echo hello; exit 3", TREE_NONE, (ProcessLimits){0}, &(Capture){.text = text});
    cr_assert(result.ending == PROCESS_FINISHED && result.exit.status == 3 && result.exit.signal == 0);
    cr_assert_str_eq(text->str, "hello\n");
    signal(SIGPIPE, SIG_IGN);
    result = run_shell("kill -PIPE $$", TREE_GROUP, (ProcessLimits){0}, &(Capture){.text = text});
    cr_assert(result.exit.status == 0 && result.exit.signal == SIGPIPE && !result.exit.left_orphans);
}

Test(process, shows_everything_and_keeps_the_tail) {
    g_autoptr(GString) text = g_string_new(NULL);
    FILE *shown = tmpfile();
    run_shell("head -c 300000 /dev/zero; printf 'the end'", TREE_GROUP, (ProcessLimits){0},
              &(Capture){.text = text, .tail = 3, .shown = shown});
    cr_assert_str_eq(text->str, "end");
    cr_assert_eq(ftell(shown), 300007);
    fclose(shown);
}

Test(process, passes_on_only_the_descriptors_that_it_is_given) {
    const int null = open("/dev/null", O_RDONLY);
    cr_assert_eq(dup2(null, 77), 77);
    g_autoptr(GString) text = g_string_new(NULL);
    Capture capture = {.text = text};
    const ProcessOptions options = {.argv = SHELL("test -e /dev/fd/77 || echo $PWD $WORD >&4"),
                                    .environment = (const char *const[]){"WORD=given", NULL},
                                    .folder = "/",
                                    .streams = {[4] = stream_capture(&capture)}};
    ProcessResult result;
    cr_assert(process_run(&options, (ProcessLimits){0}, &result, NULL));
    cr_assert_str_eq(text->str, "/ given\n");
    close(77);
    close(null);
}

Test(process, a_missing_program_is_an_error) {
    g_autoptr(GError) error = NULL;
    ProcessResult result;
    const ProcessOptions options = {.argv = (const char *const[]){"/no/such/program", NULL}};
    cr_assert_not(process_run(&options, (ProcessLimits){0}, &result, &error));
    cr_assert(g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT));
    cr_assert(has_no_children());
}

Test(process, a_timeout_kills) {
    g_autoptr(GString) text = g_string_new(NULL);
    const ProcessResult result =
        run_shell("exec sleep 600", TREE_GROUP, (ProcessLimits){.timeout_ms = 1}, &(Capture){.text = text});
    cr_assert(result.ending == PROCESS_TIMED_OUT && result.exit.signal == SIGKILL);
}

Test(process, an_interrupt_asks_first_and_then_kills) {
    interrupts_defer();
    g_autoptr(GString) text = g_string_new(NULL);
    const ProcessResult result = run_shell("trap '' TERM; kill -INT $PPID; exec sleep 600", TREE_GROUP,
                                           (ProcessLimits){.grace_ms = 1}, &(Capture){.text = text});
    cr_assert(result.ending == PROCESS_INTERRUPTED && result.exit.signal == SIGKILL);
    const ProcessResult polite = run_shell("exec sleep 600", TREE_GROUP, (ProcessLimits){.grace_ms = 600000},
                                           &(Capture){.text = text});
    cr_assert(polite.ending == PROCESS_INTERRUPTED && polite.exit.signal == SIGTERM);
}

Test(process, ends_and_reaps_the_whole_tree) {
    interrupts_defer();
    g_autoptr(GString) text = g_string_new(NULL);
    cr_assert(
        run_shell("sleep 600 &", TREE_GROUP, (ProcessLimits){0}, &(Capture){.text = text}).exit.left_orphans);
    cr_assert(has_no_children());
    // With job control, each job leads a group of its own.
    cr_assert(run_shell("set -m; (sleep 600 & sleep 600) &", TREE_SESSION, (ProcessLimits){0},
                        &(Capture){.text = text})
                  .exit.left_orphans);
    cr_assert(has_no_children());
}

Test(process, does_not_wait_for_an_outsider_that_holds_the_pipe) {
    interrupts_defer();
    g_autoptr(GString) text = g_string_new(NULL);
    run_shell("set -m; sleep 600 & echo $!", TREE_GROUP, (ProcessLimits){0}, &(Capture){.text = text});
    const pid_t outsider = (pid_t)strtol(text->str, NULL, 10);
    cr_assert_gt(outsider, 1);
    cr_assert_eq(waitpid(outsider, NULL, WNOHANG), 0);
    kill(outsider, SIGKILL);
    waitpid(outsider, NULL, 0);
}

static void *start_and_suspend(void *process) {
    uv_loop_t loop;
    if (loop_init(&loop, NULL)) {
        process_start(process, &loop, &(ProcessOptions){.argv = (const char *const[]){"sleep", "600", NULL}},
                      NULL);
        process_suspend(process);
        uv_loop_close(&loop);
    }
    return NULL;
}

Test(process, a_stopped_child_dies_with_the_thread_that_started_it) {
    Process process = {0};
    g_thread_join(g_thread_new(NULL, start_and_suspend, &process));
    cr_assert(process.running);
    int status = 0;
    cr_assert_eq(waitpid(process.id, &status, 0), process.id);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void *exit_with(void *script) {
    ProcessResult result = {0};
    process_run(&(ProcessOptions){.argv = SHELL(script), .tree = TREE_GROUP}, (ProcessLimits){0}, &result,
                NULL);
    return GINT_TO_POINTER(result.exit.status);
}

Test(process, each_thread_hears_of_its_own_child) {
    char scripts[][8] = {"exit 1", "exit 2", "exit 3", "exit 4"};
    GThread *threads[G_N_ELEMENTS(scripts)];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        threads[i] = g_thread_new(NULL, exit_with, scripts[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        cr_assert_eq(GPOINTER_TO_SIZE(g_thread_join(threads[i])), i + 1);
    }
}
