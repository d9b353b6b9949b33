// Calls librestage once, for bench/breadth.py to time. Usage: library_user run|check FILE
#include <restage.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: library_user run|check FILE\n", stderr);
        return RESTAGE_BAD_INPUT;
    }
    RestageVerdict *verdict =
        strcmp(argv[1], "run") == 0 ? restage_run(argv[2], NULL) : restage_check(argv[2]);
    const RestageStatus status = verdict->status;
    fputs(verdict->text, stdout);
    restage_free(verdict);
    return (int)status;
}
