// Linked into a second copy of the command, where `--scheduler "task-set SWITCH..."` starts no program and
// seats the task-set scheduler in process, which is over ten times as fast.
#include "faults/schedulers/seat.h"
#include "tests/schedulers/task_set/task_set.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
Seat *__real_seat_new(const SchedulerChoice *choice);

Seat *__wrap_seat_new(const SchedulerChoice *choice) {
    static TaskSetOptions options; // a process has one --scheduler
    static gsize read;
    if (!choice->command || !g_str_has_prefix(choice->command, "task-set")) {
        return __real_seat_new(choice);
    }
    if (g_once_init_enter(&read)) {
        g_auto(GStrv) words = NULL;
        GError *error = NULL;
        if (!g_shell_parse_argv(choice->command, NULL, &words, &error) ||
            !task_set_options_read(&options, words + 1, &error)) {
            g_error("%s", error->message);
        }
        g_once_init_leave(&read, 1);
    }
    return __real_seat_new(&(SchedulerChoice){.make = task_set_scheduler_new, .context = &options});
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
