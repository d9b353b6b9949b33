// However a run ends, its processes and scratch files go with it.
#include "engine/trace/trace.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

TestSuite(cleanup, .timeout = 60);

// Executor 0 counts for hours, while executor 1 stays stopped.
static const char ENDLESS[] =
    "name: endless\n"
    "datasets:\n"
    "  ids: {range: 1000000000000000, partitions: 1}\n"
    "  odd: {filter: ids, where: 'value % 2 = 1'}\n"
    "jobs: [{count: odd}]\n"
    "faults: [{pause_executor: {executor: 1, until: never}, at: {stage_start: job0}}]\n"
    "expect: {same_result: false}\n";
static const char QUICK[] = "datasets: {ids: {range: 4, partitions: 2}}\njobs: [{count: ids}]\n";

static int count_entries(const Sandbox *sandbox, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(sandbox_path(sandbox, folder), 0, NULL);
    int count = 0;
    while (listing && g_dir_read_name(listing)) {
        count++;
    }
    return count;
}

static GStrv children_of(const char *process) {
    g_autofree char *path = g_strdup_printf("/proc/%s/task/%s/children", process, process);
    g_autofree char *list = NULL;
    return g_strsplit(g_file_get_contents(path, &list, NULL, NULL) ? g_strstrip(list) : "", " ", -1);
}

static bool is_stopped(const char *process) {
    g_autofree char *path = g_strdup_printf("/proc/%s/status", process);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "State:\tT");
}

// The pause strikes within the first step, which is written only once it is over.
static bool has_traced_a_step(const Sandbox *sandbox) {
    g_autoptr(GDir) runs = g_dir_open(sandbox_path(sandbox, "scratch"), 0, NULL);
    for (const char *run; (run = g_dir_read_name(runs));) {
        g_autofree char *path = g_build_filename(sandbox->path, "scratch", run, "files/run.trace", NULL);
        g_autoptr(Trace) trace = trace_read(path, NULL);
        if (trace && trace->events.count > 0) {
            return true;
        }
    }
    return false;
}

typedef struct {
    GPid command;
    GPid driver;
    GPid stopped_executor;
} Processes;

// Returns once the pause has struck. Orphans become this test's children, so it can wait for every one.
static Processes start_endless(const Sandbox *sandbox) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sandbox_write(sandbox, "endless.yaml", ENDLESS);
    Processes started = {0};
    char *argv[] = {RESTAGE_BINARY, "run", "--scratch", "scratch", "endless.yaml", NULL};
    cr_assert(
        g_spawn_async(sandbox->path, argv, NULL,
                      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &started.command, NULL));
    g_autofree char *command = g_strdup_printf("%d", started.command);
    while (!started.stopped_executor) {
        cr_assert_eq(waitpid(started.command, NULL, WNOHANG), 0, "the run ended too soon");
        g_auto(GStrv) drivers = children_of(command);
        g_auto(GStrv) executors = drivers[0] ? children_of(drivers[0]) : g_new0(char *, 1);
        for (size_t i = 0; executors[i]; i++) {
            if (is_stopped(executors[i]) && has_traced_a_step(sandbox)) {
                started.driver = (GPid)g_ascii_strtoll(drivers[0], NULL, 10);
                started.stopped_executor = (GPid)g_ascii_strtoll(executors[i], NULL, 10);
            }
        }
        sched_yield();
    }
    return started;
}

static int wait_for(GPid process) {
    int status = 0;
    cr_assert_eq(waitpid(process, &status, 0), process);
    return status;
}

static void assert_no_process_is_left(void) {
    cr_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD, "a process outlived the command");
}

Test(cleanup, a_pass_and_a_failure_leave_nothing) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sandbox_write(sandbox, "quick.yaml", QUICK);
    const Ran passed = RESTAGE(sandbox, "run", "--scratch", "scratch", "quick.yaml");
    assert_status(passed, 0);
    const Ran failed =
        RESTAGE(sandbox, "run", "--scratch", "scratch", "--set", "expect.results=[5]", "quick.yaml");
    assert_status(failed, 1);
    cr_assert_eq(count_entries(sandbox, "scratch"), 0);
    assert_no_process_is_left();
}

Test(cleanup, ctrl_c_leaves_nothing) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Processes run = start_endless(sandbox);
    kill(run.command, SIGINT);
    const int status = wait_for(run.command);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    cr_assert_eq(count_entries(sandbox, "scratch"), 0);
    cr_assert_eq(count_entries(sandbox, "restage-failures"), 0);
    assert_no_process_is_left();
}

Test(cleanup, after_sigkill_every_process_dies_and_the_next_run_sweeps_only_that_folder) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "quick.yaml", QUICK);
    sandbox_write(sandbox, "scratch/restage-run-of-you/notes.txt", "a look-alike");
    const Processes run = start_endless(sandbox);
    Ran ran = RESTAGE(sandbox, "run", "--scratch", "scratch", "quick.yaml");
    assert_status(ran, 0);
    cr_assert_eq(count_entries(sandbox, "scratch"), 2, "a live run's folder was swept");

    kill(run.command, SIGKILL);
    int died = 0;
    while (wait(NULL) > 0) {
        died++;
    }
    cr_assert_eq(died, 4, "the command, the driver, a running executor and a stopped one");
    ran = RESTAGE(sandbox, "run", "--scratch", "scratch", "quick.yaml");
    assert_status(ran, 0);
    cr_assert_eq(count_entries(sandbox, "scratch"), 1);
    cr_assert_str_eq(sandbox_read(sandbox, "scratch/restage-run-of-you/notes.txt"), "a look-alike");
}

Test(cleanup, a_crashed_driver_or_executor_is_an_error_and_leaves_its_trace) {
    for (int driver = 0; driver <= 1; driver++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        const Processes run = start_endless(sandbox);
        kill(driver ? run.driver : run.stopped_executor, SIGKILL);
        const int status = wait_for(run.command);
        cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == 3);
        cr_assert_eq(count_entries(sandbox, "scratch"), 0);
        assert_no_process_is_left();
        assert_contains(sandbox_read(sandbox, "restage-failures/endless/REPLAY.txt"), "signal 9");
    }
}

Test(cleanup, a_scenario_that_times_out_takes_no_other_with_it) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sandbox_write(sandbox, "suite/a.yaml", ENDLESS);
    sandbox_write(sandbox, "suite/b.yaml", QUICK);
    const Ran ran = RESTAGE(sandbox, "run", "--scratch", "scratch", "--timeout", "3s", "suite");
    assert_status(ran, 3);
    assert_contains(ran.out, "timed out after 3 s");
    assert_contains(ran.out, "1 passed, 0 failed, 1 could not run");
    cr_assert_eq(count_entries(sandbox, "scratch"), 0);
    assert_no_process_is_left();
}
