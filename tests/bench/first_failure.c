// Prints how many runs a search takes to its first failure, for each seed, without shrinking anything.
// Usage: first_failure guided|uniform SEEDS MOST_RUNS DEFECT|"task-set SWITCH..." [FILE]
#include "faults/explore/explore.h"
#include "scenarios/runner/findings/generated_source.h"

#include <inttypes.h>
#include <stdio.h>

static bool search_once(Harness *harness, const char *file, const RandomSearch *search, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Exploration found;
    bool searched = false;
    if (file) {
        g_autoptr(GPtrArray) scenarios = scenarios_load(file, NULL, error);
        const Subject *subject =
            scenarios ? harness_subject(harness, scenarios->pdata[0], SUBJECT_SIMULATED, arena, error) : NULL;
        searched = subject && explore_randomly(subject, search, arena, &found, error);
    } else {
        GeneratedSource source;
        uint64_t seed = 0;
        searched = generated_source_init(&source, harness, SUBJECT_FULL_BLOCKS, NULL, &seed, error) &&
                   explore_workloads(&source.source, search, arena, &found, error);
    }
    if (searched) {
        printf("%" PRId64 "\n", found.coverage.runs);
    }
    return searched;
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs("usage: first_failure guided|uniform SEEDS MOST_RUNS SCHEDULER [FILE]\n", stderr);
        return 2;
    }
    TrialOptions options = {0};
    *(g_str_has_prefix(argv[4], "task-set") ? &options.scheduler.command : &options.scheduler.defect) =
        argv[4];
    RandomSearch search = {.strategy = g_str_equal(argv[1], "uniform") ? STRATEGY_UNIFORM : STRATEGY_GUIDED,
                           .stop = STOP_AT_FIRST,
                           .runs = g_ascii_strtoll(argv[3], NULL, 10)};
    g_autoptr(GError) error = NULL;
    g_autoptr(Harness) harness = harness_new(&options, 1, 0, &error);
    while (harness && search.seed < g_ascii_strtoull(argv[2], NULL, 10) &&
           search_once(harness, argv[5], &search, &error)) {
        search.seed++;
    }
    if (error) {
        fprintf(stderr, "%s\n", error->message);
    }
    return error != NULL;
}
