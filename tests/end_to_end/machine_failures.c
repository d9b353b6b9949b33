// When the machine lets a run down, that is an error with its cause, never a verdict, and nothing is left.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char SCENARIO[] = "cluster: {executors: 3, cores: 4}\n"
                               "datasets:\n"
                               "  ids: {range: 20000, partitions: 8}\n"
                               "  dealt: {repartition: ids, partitions: 12}\n"
                               "jobs: [{count: dealt}]\n"
                               "faults: [{kill_executor: 1, at: {stage_done: ids}}]\n"
                               "expect: {results: [20000]}\n";

// The script gets the command as $0 and the number as $1, and lists what is left in the scratch folder.
static Ran run_script(const Sandbox *sandbox, const char *shell, const char *script, int number) {
    sandbox_write(sandbox, "job.yaml", SCENARIO);
    g_autofree char *argument = g_strdup_printf("%d", number);
    g_autofree char *whole = g_strdup_printf(
        "mkdir -p scratch; %s; status=$?; ls -A scratch | sed 's/^/LEFT /'; exit $status", script);
    return RUN(sandbox, "sh", "-c", shell, "sh", whole, RESTAGE_BINARY, argument);
}

static const char BASH[] = "exec bash -o pipefail -c \"$@\"";

// Returns how many of the runs ended in an error.
static int sweep(const char *shell, const char *script, int first, int last, int step, const char *cause) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    int errors = 0;
    for (int number = first; number <= last; number += step) {
        const Ran ran = run_script(sandbox, shell, script, number);
        cr_assert(ran.status == 0 ||
                      (ran.status == 3 && g_regex_match_simple(cause, ran.err, G_REGEX_CASELESS, 0)),
                  "at %d, exit status %d:\n%s%s", number, ran.status, ran.out, ran.err);
        cr_assert_null(strstr(ran.out, "LEFT"), "at %d: %s", number, ran.out);
        cr_assert(number < last || ran.status == 0, "it never had enough: %s", ran.err);
        errors += ran.status == 3;
    }
    return errors;
}

Test(machine_failures, too_few_descriptors) {
    cr_assert_gt(
        sweep(BASH, "(ulimit -n $1; exec $0 run --scratch scratch job.yaml)", 8, 64, 1, "open files"), 5);
}

Test(machine_failures, a_really_full_disk) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    static const char OWN_MOUNTS[] = "exec unshare --map-root-user --mount bash -c \"$@\"";
    if (run_script(sandbox, OWN_MOUNTS, "mount -t tmpfs none scratch", 0).status != 0) {
        cr_skip_test("this user may not mount a small disk");
    }
    cr_assert_gt(sweep(OWN_MOUNTS,
                       "mount -t tmpfs -o size=$1k none scratch && $0 run --scratch scratch job.yaml", 4,
                       1604, 40, "no space left|disk is too full"),
                 2);
}

Test(machine_failures, a_limit_on_file_size) {
    cr_assert_gt(
        sweep(BASH, "(ulimit -f $1; exec $0 run --scratch scratch job.yaml)", 0, 64, 8, "file too large"), 0);
}

Test(machine_failures, a_closed_pipe) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran =
        run_script(sandbox, BASH, "exec 3> >(:); wait $!; $0 run --scratch scratch job.yaml job.yaml >&3", 0);
    assert_status(ran, 3);
    assert_contains(ran.err, "cannot write to standard output");
    cr_assert_str_empty(ran.out);
}

// Nobody, not even root, can make a folder inside a file.
Test(machine_failures, folders_that_cannot_be_written) {
    static const char *const CASES[][2] = {
        {"$0 run --scratch job.yaml/x job.yaml", "cannot make a scratch folder"},
        {"$0 run --scratch scratch --trace-dir job.yaml/x job.yaml", "cannot keep the run's trace"},
        {"$0 run --scratch scratch --junit job.yaml/x job.yaml", "cannot write job.yaml/x"},
        {"$0 run --scratch scratch --output-dir job.yaml/x --set expect={} --set 'jobs=[{saveAsTextFile: "
         "dealt, path: out}]' job.yaml",
         "cannot create"},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Ran ran = run_script(sandbox, BASH, CASES[i][0], 0);
        assert_status(ran, 3);
        assert_contains(ran.err, CASES[i][1]);
        cr_assert_null(strstr(ran.out, "LEFT"), "%s", ran.out);
    }
}
