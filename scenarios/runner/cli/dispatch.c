#include "engine/base/names.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/command.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *summary;
    ExitStatus (*run)(int argc, char **argv);
} Command;

static const Command COMMANDS[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "scenarios/runner/cli/commands.def"
#undef COMMAND
    {0}};

static void print_help(FILE *stream) {
    fputs("Usage: restage COMMAND [OPTION...]\n\n"
          "A fault-injection and recovery testbed for staged, Spark-style jobs.\n\nCommands:\n",
          stream);
    for (const Command *command = COMMANDS; command->name; command++) {
        if (command->summary) {
            fprintf(stream, "  %-9s%s\n", command->name, command->summary);
        }
    }
    fputs("\n'restage COMMAND --help' lists a command's options; 'restage --version' prints the version.\n"
          "Exit status: 0 all passed, 1 a verdict failed, 2 bad input or usage, 3 restage could not run.\n",
          stream);
}

static ExitStatus run_named(int argc, char **argv) {
    char help[] = "--help";
    char *asking_for_help[] = {argv[argc - 1], help, NULL};
    if (argc == 2 && strcmp(argv[0], "help") == 0) {
        argv = asking_for_help;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 || strcmp(argv[0], "help") == 0) {
        print_help(stdout);
        return EXIT_PASSED;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("restage " RESTAGE_VERSION);
        return EXIT_PASSED;
    }
    const char *shown[G_N_ELEMENTS(COMMANDS)] = {0};
    for (size_t i = 0; COMMANDS[i].name; i++) {
        if (strcmp(argv[0], COMMANDS[i].name) == 0) {
            return COMMANDS[i].run(argc, argv);
        }
        shown[i] = COMMANDS[i].summary ? COMMANDS[i].name : NULL;
    }
    print_text(stderr, "restage: unknown command '%s'; did you mean '%s'?\n", argv[0],
               nearest_name(argv[0], shown, G_N_ELEMENTS(shown)));
    return EXIT_BAD_INPUT;
}

ExitStatus dispatch_command(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    // All of restage's text is UTF-8, whatever the locale says; GLib converts options and help by it. A
    // driver's options are all bytes, and loading a locale is a twentieth of its time under valgrind.
    if (strcmp(argv[1], "driver") != 0) {
        setlocale(LC_CTYPE, "C.UTF-8");
    }
    // A closed pipe or a size limit must surface as a failed write, so that there is a chance to clean up.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const ExitStatus status = run_named(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("restage: cannot write to standard output: it is closed or its disk is full\n", stderr);
        return EXIT_TESTBED_FAILED;
    }
    return status;
}
