#include "scenarios/runner/cli/command.h"

int main(int argc, char **argv) {
    return (int)dispatch_command(argc, argv);
}
