#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// Short tasks, and far more of them than a test will wait for.
static const char LONG_RUN[] = "datasets:\n"
                               "  ids: {range: 1000000000000, partitions: 100000}\n"
                               "  odd: {filter: ids, where: 'value % 2 = 1'}\n"
                               "jobs: [{count: odd}]\n";

Test(progress, a_long_run_shows_it_on_a_terminal, .timeout = 120) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "long.yaml", LONG_RUN);
    const int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (screen < 0 || unlockpt(screen) != 0) {
        cr_skip_test("this machine has no pseudo-terminals");
    }
    const int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY | O_CLOEXEC);
    g_setenv("TERM", "xterm", true);
    char *argv[] = {RESTAGE_BINARY, "run", "--scratch", ".", "long.yaml", NULL};
    GPid run = 0;
    cr_assert(g_spawn_async_with_fds(sandbox->path, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &run,
                                     -1, terminal, terminal, NULL));
    close(terminal);

    g_autoptr(GString) shown = g_string_new(NULL);
    char bytes[256];
    for (ssize_t size;
         !strstr(shown->str, "/100000 tasks of job0") && (size = read(screen, bytes, sizeof bytes)) > 0;) {
        g_string_append_len(shown, bytes, size);
    }
    kill(run, SIGINT);
    waitpid(run, NULL, 0);
    close(screen);
    assert_contains(shown->str, "/100000 tasks of job0");
}

Test(progress, a_pipe_gets_none) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "long.yaml", LONG_RUN);
    const Ran ran = RESTAGE(sandbox, "run", "--timeout", "1s", "long.yaml");
    assert_status(ran, 3);
    cr_assert(!strchr(ran.out, '\r') && !strchr(ran.err, '\r'), "%s%s", ran.out, ran.err);
}
