#include "engine/model/bounds.h"

#include <inttypes.h>

bool validate_index(const char *what, int64_t index, int32_t count, GError **error) {
    return (index >= 0 && index < count) ||
           fail_input(error, "there is no %s %" PRId64 ": there are %d, numbered from 0", what, index, count);
}

bool validate_partition(const char *owner, int32_t partitions, int32_t partition, GError **error) {
    return (partition >= 0 && partition < partitions) ||
           fail_input(error, "%s has no partition %d: it has %d, numbered from 0", owner, partition,
                      partitions);
}

bool validate_stage_partition(const Graph *graph, int32_t stage, int32_t partition, GError **error) {
    return validate_index("stage", stage, graph->stage_count, error) &&
           validate_partition(graph->stages[stage].name, graph->stages[stage].partitions, partition, error);
}

bool validate_count(const char *what, int32_t number, int32_t least, GError **error) {
    return (number >= least && number < INT32_MAX) || fail_input(error, "%s cannot be %d", what, number);
}
