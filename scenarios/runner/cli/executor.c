#include "engine/cluster/executor.h"

#include "engine/cluster/spawn.h"
#include "scenarios/runner/cli/command.h"

// The operands are the parent's process id, and a name for `ps` to show.
ExitStatus command_executor(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    return die_with_parent(argc > 1 ? argv[1] : "", &error) && executor_serve(&error) ? EXIT_PASSED
                                                                                      : report_error(error);
}
