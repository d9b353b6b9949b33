#include "tests/support/random_job.h"

#include "engine/base/random.h"

#include <glib.h>

// Datasets d0, d1, ... all hold integer keys and values, so any one may feed any operator.
typedef struct {
    GString *text;
    Random random;
    int32_t datasets;
    bool indeterminate;
    bool barriers;           // then no stage is wider than the cluster, and no job is a take
    int32_t most_partitions; // of any dataset but a union
} Writer;

static int32_t between(Writer *writer, int32_t low, int32_t high) {
    return low + random_below(&writer->random, high - low + 1);
}

static bool one_in(Writer *writer, int32_t count) {
    return random_below(&writer->random, count) == 0;
}

// Mostly the latest, so that graphs grow deep.
static int32_t pick_dataset(Writer *writer) {
    return one_in(writer, 3) ? between(writer, 0, writer->datasets - 1) : writer->datasets - 1;
}

static void write_cluster(Writer *writer) {
    static const char *const RECOVERIES[] = {"precise", "precise", "executor", "host"};
    static const char *const SERVICES[] = {"false", "false", "false", "true", "true", "remote"};
    GString *text = writer->text;
    const int32_t executors = between(writer, 1, 4);
    g_string_append_printf(text, "cluster:\n  executors: %d\n", executors);
    const int32_t cores = one_in(writer, 3) ? 2 : 1;
    writer->barriers = one_in(writer, 5);
    writer->most_partitions = writer->barriers ? MIN(executors * cores, 4) : 4;
    g_string_append_printf(text, "  cores: %d\n", cores);
    g_string_append_printf(text, "  hosts: %d\n", between(writer, 1, executors));
    g_string_append_printf(text, "  placement: %s\n", one_in(writer, 3) ? "any" : "fixed");
    g_string_append_printf(text, "  recovery: %s\n", RECOVERIES[between(writer, 0, 3)]);
    g_string_append_printf(text, "  shuffle_service: %s\n", SERVICES[between(writer, 0, 5)]);
    g_string_append_printf(text, "  exclude_after: %d\n", one_in(writer, 3) ? between(writer, 1, 3) : 0);
    g_string_append_printf(text, "  fetch_order: %s\n", one_in(writer, 3) ? "seeded" : "fixed");
    g_string_append_printf(text, "  speculation: %s\n", one_in(writer, 3) ? "true" : "false");
    g_string_append_printf(text, "  max_task_failures: %d\n", between(writer, 1, 4));
    g_string_append_printf(text, "  max_stage_attempts: %d\n", between(writer, 1, 4));
    g_string_append_printf(text, "  fetch_retries: %d\n", between(writer, 0, 3));
}

// Writes whatever helper dataset the operator needs, and returns the operator.
static char *write_operator(Writer *writer) {
    const int32_t own = writer->datasets;
    const int32_t partitions = between(writer, 1, writer->most_partitions);
    const int32_t keys = between(writer, 2, 12);
    if (own == 0 || one_in(writer, 8)) {
        g_string_append_printf(writer->text, "  n%d: {range: %d, partitions: %d}\n", own,
                               between(writer, 3, 60), partitions);
        return g_strdup_printf("map: n%d, key: \"value %% %d\"", own, keys);
    }
    const int32_t input = pick_dataset(writer);
    const int32_t other = between(writer, 0, own - 1);
    switch (between(writer, 0, writer->indeterminate ? 10 : 8)) {
    case 0:
        return g_strdup_printf("map: d%d, key: \"(key + value) %% %d\"", input, keys);
    case 1:
        return g_strdup_printf("mapValues: d%d, value: \"value + 1\"", input);
    case 2:
        return writer->barriers ? g_strdup_printf("filter: d%d, where: \"value > 0\"", input)
                                : g_strdup_printf("union: [d%d, d%d]", input, other);
    case 3:
        return g_strdup_printf("coalesce: d%d, partitions: %d", input, partitions);
    case 4:
        g_string_append_printf(writer->text, "  g%d: {cogroup: [d%d, d%d]}\n", own, input, other);
        return g_strdup_printf("mapValues: g%d, value: \"size(value._1) + size(value._2)\"", own);
    case 5:
        return g_strdup_printf("sortByKey: d%d, partitions: %d", input, partitions);
    case 6:
        return g_strdup_printf("partitionBy: d%d, partitions: %d", input, partitions);
    case 7:
    case 8:
        return g_strdup_printf("reduceByKey: d%d, with: \"a + b\", partitions: %d", input, partitions);
    case 9:
        return g_strdup_printf("repartition: d%d, partitions: %d", input, partitions);
    default:
        return g_strdup_printf("map: d%d, key: \"floor(rand() * %d)\"", input, keys);
    }
}

static void write_dataset(Writer *writer) {
    g_autofree char *operation = write_operator(writer);
    const bool cache = one_in(writer, 5);
    const bool checkpoint = one_in(writer, 12);
    g_string_append_printf(writer->text, "  d%d: {%s%s%s%s}\n", writer->datasets++, operation,
                           cache ? ", cache: true" : "", checkpoint ? ", checkpoint: true" : "",
                           writer->barriers && one_in(writer, 2) ? ", barrier: true" : "");
}

static void write_job(Writer *writer, int32_t number) {
    const int32_t dataset = pick_dataset(writer);
    switch (between(writer, writer->barriers, 4)) {
    case 0:
        g_string_append_printf(writer->text, "  - {take: d%d, n: %d", dataset, between(writer, 1, 12));
        break;
    case 1:
        g_string_append_printf(writer->text, "  - {saveAsTextFile: d%d, path: out%d", dataset, number);
        break;
    case 2:
        g_string_append_printf(writer->text, "  - {count: d%d", dataset);
        break;
    default:
        g_string_append_printf(writer->text, "  - {collect: d%d", dataset);
    }
    g_string_append(writer->text, number > 0 && one_in(writer, 3) ? ", concurrent: true}\n" : "}\n");
}

char *random_job_text(uint64_t seed, bool indeterminate) {
    Writer writer = {
        .text = g_string_new(NULL), .random = {random_mix(seed)}, .indeterminate = indeterminate};
    write_cluster(&writer);
    g_string_append(writer.text, "datasets:\n");
    for (int32_t left = between(&writer, 2, 7); left > 0; left--) {
        write_dataset(&writer);
    }
    g_string_append(writer.text, "jobs:\n");
    const int32_t jobs = between(&writer, 1, 3);
    for (int32_t number = 0; number < jobs; number++) {
        write_job(&writer, number);
    }
    return g_string_free(writer.text, false);
}
