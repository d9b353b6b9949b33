// Spark's rules for each operator's partition count, partitioner and dependencies.
#include "engine/plan/builder.h"

#include <math.h>

enum {
    MOST_PARTITIONS = 1000000,
    DEFAULT_SOURCE_PARTITIONS = 2,
};

static Partitioner partitioner_of(PartitionerKind kind, int32_t partitions) {
    return (Partitioner){.kind = kind, .partitions = partitions, .sample_stage = NONE};
}

static bool same_partitioner(const Partitioner *a, const Partitioner *b) {
    return a->kind != PARTITIONER_NONE && a->kind == b->kind && a->partitions == b->partitions &&
           a->sample_stage == b->sample_stage && a->descending == b->descending;
}

static const char *describe(Plan *plan, const Partitioner *partitioner) {
    if (partitioner->kind == PARTITIONER_NONE) {
        return "no partitioner";
    }
    if (partitioner->sample_stage != NONE) {
        return arena_printf(plan->arena, "the %d key ranges of %s", partitioner->partitions,
                            plan->nodes.items[partitioner->sample_stage].graph.name);
    }
    return arena_printf(plan->arena, "%s(%d)", partitioner->kind == PARTITIONER_HASH ? "hash" : "range",
                        partitioner->partitions);
}

static void shuffle_input(Node *node, int32_t input, Partitioner partitioner, const char *reason) {
    node->graph.partitions = partitioner.partitions;
    node->edges[input].dependency.kind = DEPENDENCY_SHUFFLE;
    node->edges[input].partitioner = partitioner;
    node->edges[input].reason = reason;
}

// At exactly ten times, the last bit of a logarithm decides. Java rounds it correctly; glibc's log10 does
// not, nor log10l under valgrind. So this finds it in fixed point, a bit with each squaring.
static double java_log10(int32_t number) {
    enum {
        FRACTION_BITS = 60
    };
    uint64_t logarithm = 0;
    uint64_t power = 1;
    for (; power * 10 <= (uint64_t)number; power *= 10) {
        logarithm++;
    }
    __uint128_t rest = ((__uint128_t)number << FRACTION_BITS) / power; // from 1 up to 10
    for (int bit = 0; bit < FRACTION_BITS; bit++) {
        rest = rest * rest >> FRACTION_BITS;
        const bool reaches_ten = rest >> FRACTION_BITS >= 10;
        logarithm = logarithm * 2 + reaches_ten;
        rest /= reaches_ten ? 10 : 1;
    }
    return ldexp((double)(logarithm | 1U), -FRACTION_BITS); // the odd bit stands for those cut off
}

// Spark's Partitioner.defaultPartitioner, with spark.default.parallelism unset.
static Partitioner default_partitioner(const Plan *plan, const Node *node) {
    int32_t widest = 0;
    Partitioner best = partitioner_of(PARTITIONER_NONE, 0);
    for (int32_t i = 0; i < node->graph.dependency_count; i++) {
        const Node *input = node_input(plan, node, i);
        widest = MAX(widest, input->graph.partitions);
        if (input->dataset.partitioner.kind != PARTITIONER_NONE &&
            input->graph.partitions > best.partitions) {
            best = input->dataset.partitioner;
        }
    }
    const bool wide_enough =
        best.kind != PARTITIONER_NONE && java_log10(widest) - java_log10(best.partitions) < 1;
    return wide_enough ? best : partitioner_of(PARTITIONER_HASH, widest);
}

static void partition_by_key(Plan *plan, Node *node) {
    const int32_t asked = node->dataset.spec->partitions;
    const Partitioner target =
        asked ? partitioner_of(PARTITIONER_HASH, asked) : default_partitioner(plan, node);
    const char *wanted = describe(plan, &target);
    node->dataset.partitioner = target;
    node->graph.partitions = target.partitions;
    for (int32_t i = 0; i < node->graph.dependency_count; i++) {
        const Node *input = node_input(plan, node, i);
        if (same_partitioner(&input->dataset.partitioner, &target)) {
            node->edges[i].reason =
                arena_printf(plan->arena, "%s is already partitioned by %s", input->name->text, wanted);
        } else {
            shuffle_input(node, i, target,
                          arena_printf(plan->arena, "%s needs %s, and %s has %s", node->dataset.op->name,
                                       wanted, input->name->text,
                                       describe(plan, &input->dataset.partitioner)));
        }
    }
}

static void partition_narrow(Plan *plan, Node *node) {
    PlanDataset *dataset = &node->dataset;
    const Node *input = node_input(plan, node, 0);
    const bool preserves = dataset->op->keeps_partitioner || dataset->spec->preserves_partitioning;
    // Bounds cannot place keys of another type.
    const bool bounds_fit = input->dataset.partitioner.sample_stage == NONE ||
                            type_equal(dataset->key_type, input->dataset.key_type);
    const char *fate = "";
    if (input->dataset.partitioner.kind != PARTITIONER_NONE) {
        fate = preserves && bounds_fit ? ", and keeps the partitioner" : ", and drops the partitioner";
    }
    if (preserves && bounds_fit) {
        dataset->partitioner = input->dataset.partitioner;
    }
    dataset->keys_ordered = input->dataset.keys_ordered && !dataset->spec->key.text &&
                            dataset->op->computation != COMPUTE_MAP_PARTITIONS;
    node->edges[0].reason =
        arena_printf(plan->arena, "%s works within each partition%s", dataset->op->name, fate);
}

static void partition_union(Plan *plan, Node *node) {
    const Partitioner *first = &node_input(plan, node, 0)->dataset.partitioner;
    bool aligned = true;
    for (int32_t i = 0; i < node->graph.dependency_count; i++) {
        aligned &= same_partitioner(first, &node_input(plan, node, i)->dataset.partitioner);
    }
    if (aligned) {
        node->dataset.partitioner = *first;
        const char *reason =
            arena_printf(plan->arena, "all inputs have %s, so partition i reads partition i of each",
                         describe(plan, first));
        for (int32_t i = 0; i < node->graph.dependency_count; i++) {
            node->edges[i].reason = reason;
        }
        return;
    }
    node->graph.partitions = 0;
    for (int32_t i = 0; i < node->graph.dependency_count && node->graph.partitions <= MOST_PARTITIONS; i++) {
        Edge *edge = &node->edges[i];
        edge->dependency.kind = DEPENDENCY_RANGE;
        edge->dependency.offset = node->graph.partitions;
        node->graph.partitions += node_input(plan, node, i)->graph.partitions;
        edge->reason = arena_printf(plan->arena, "union takes its partitions as they are, as %d to %d",
                                    edge->dependency.offset, node->graph.partitions - 1);
    }
}

static void partition_round_robin(Node *node) {
    shuffle_input(node, 0, partitioner_of(PARTITIONER_ROUND_ROBIN, node->dataset.spec->partitions),
                  "each partition deals its records out to all the new ones in turn");
}

static void partition_coalesce(Plan *plan, Node *node) {
    const DatasetSpec *spec = node->dataset.spec;
    if (spec->shuffle) {
        partition_round_robin(node);
        return;
    }
    const Node *input = node_input(plan, node, 0);
    node->graph.partitions = MIN(spec->partitions, input->graph.partitions);
    node->dataset.keys_ordered = input->dataset.keys_ordered;
    node->edges[0].dependency.kind = DEPENDENCY_COALESCE;
    node->edges[0].reason = arena_printf(plan->arena, "coalesce joins runs of partitions, %d into %d",
                                         input->graph.partitions, node->graph.partitions);
}

static void partition_distinct(Plan *plan, Node *node) {
    const Node *input = node_input(plan, node, 0);
    const bool partitioned = input->dataset.partitioner.kind != PARTITIONER_NONE;
    if (partitioned && node->graph.partitions == input->graph.partitions) {
        node->dataset.partitioner = input->dataset.partitioner;
        node->edges[0].reason = arena_printf(plan->arena, "%s has %s, so equal records are already together",
                                             input->name->text, describe(plan, &input->dataset.partitioner));
        return;
    }
    shuffle_input(node, 0, partitioner_of(PARTITIONER_RECORD_HASH, node->graph.partitions),
                  partitioned
                      ? "distinct changes the number of partitions"
                      : arena_printf(plan->arena, "equal records must meet, and %s has no partitioner",
                                     input->name->text));
}

static void partition_sort(Plan *plan, Node *node) {
    Partitioner ranges = partitioner_of(PARTITIONER_RANGE, node->graph.partitions);
    ranges.descending = node->dataset.spec->descending;
    ranges.sample_stage = ranges.partitions > 1 ? plan->nodes.count : NONE; // this node is the next added
    node->dataset.partitioner = ranges;
    node->dataset.keys_ordered = true;
    shuffle_input(node, 0, ranges, "sortByKey always shuffles, into key ranges of its own");
}

static void partition_operator(Plan *plan, Node *node) {
    switch (node->dataset.op->partitioning) {
    case PARTITIONING_SOURCE:
        break;
    case PARTITIONING_NARROW:
        partition_narrow(plan, node);
        break;
    case PARTITIONING_UNION:
        partition_union(plan, node);
        break;
    case PARTITIONING_COALESCE:
        partition_coalesce(plan, node);
        break;
    case PARTITIONING_ROUND_ROBIN:
        partition_round_robin(node);
        break;
    case PARTITIONING_BY_KEY:
        partition_by_key(plan, node);
        break;
    case PARTITIONING_BY_RECORD:
        partition_distinct(plan, node);
        break;
    case PARTITIONING_BY_RANGE:
        partition_sort(plan, node);
        break;
    }
}

bool node_choose_partitioning(Plan *plan, Node *node, GError **error) {
    const DatasetSpec *spec = node->dataset.spec;
    const bool needs_count = spec->input_count > 0 && operator_requires(spec->op, "partitions");
    const bool takes_count = operator_takes(spec->op, "partitions");
    if (needs_count && spec->partitions < 1) {
        return located_fail(error, node->name, "'%s' needs 'partitions'", node->name->text);
    }
    node->graph.partitions =
        spec->input_count ? node_input(plan, node, 0)->graph.partitions : DEFAULT_SOURCE_PARTITIONS;
    if (takes_count && spec->partitions > 0) {
        node->graph.partitions = spec->partitions;
    }
    partition_operator(plan, node);
    return node->graph.partitions <= MOST_PARTITIONS ||
           located_fail(error, node->name, "'%s' would have more than the limit of %d partitions",
                        node->name->text, MOST_PARTITIONS);
}
