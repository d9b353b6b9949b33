// Usage: oracle_bench [TRACE...]
// Prints the CPU time of judging generated runs, or of reading and judging the given traces.
// With --write MAPS REDUCERS FILE it saves a generated run instead, for timing `restage check` and `show`.
#include "faults/oracle/oracle.h"
#include "tests/support/large_run.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    EVENTS_TO_JUDGE = 10 * 1000 * 1000
};

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void time_judging(const char *name, const Trace *trace) {
    g_autoptr(Arena) arena = arena_new();
    const int32_t rounds = 1 + EVENTS_TO_JUDGE / (1 + trace->events.count);
    const Judgement *judgement = NULL;
    const double start = cpu_seconds();
    for (int32_t i = 0; i < rounds; i++) {
        arena_reset(arena);
        judgement = oracle_judge(&trace->header, &trace->events, arena);
    }
    printf("%s: %d launches, %d events, %d violations, judged in %.2f us\n", name, judgement->attempts.count,
           trace->events.count, judgement->violations.count,
           (cpu_seconds() - start) / rounds * G_USEC_PER_SEC);
}

static bool time_file(const char *path, GError **error) {
    const double start = cpu_seconds();
    g_autoptr(Trace) trace = trace_read(path, error);
    if (trace) {
        printf("%s: read in %.4f s\n", path, cpu_seconds() - start);
        time_judging(path, trace);
    }
    return trace != NULL;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc == 5 && strcmp(argv[1], "--write") == 0) {
        g_autoptr(Trace) trace =
            large_run((int32_t)strtol(argv[2], NULL, 10), (int32_t)strtol(argv[3], NULL, 10));
        trace_write(trace, argv[4], &error);
    } else if (argc > 1) {
        for (int i = 1; i < argc && !error; i++) {
            time_file(argv[i], &error);
        }
    } else {
        for (int32_t maps = 10; maps <= 1000 * 1000; maps *= 10) {
            g_autoptr(Trace) trace = large_run(maps, MAX(2, maps / 10));
            time_judging("generated", trace);
        }
    }
    if (error) {
        fprintf(stderr, "%s\n", error->message);
    }
    return error != NULL;
}
