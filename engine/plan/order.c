// What a seeded fetch order leaves to chance. After a shuffle a partition holds the same records in any
// order, so whatever goes by their position is indeterminate.
#include "engine/plan/builder.h"

static void mark_order_sensitive(GraphDataset *dataset, const DatasetSpec *declarer) {
    dataset->order_sensitive = dataset->indeterminate = true;
    dataset->declared_indeterminate = !declarer->declared_determinate;
}

// The dealing happens on the map side, but the input itself is sound for its other readers. So a map that
// changes nothing is put in between, to bear the mark.
static bool mark_dealer(Plan *plan, Node *node, GError **error) {
    const Node input = *node_input(plan, node, 0);
    DatasetSpec *spec = ARENA_NEW(plan->arena, DatasetSpec, 1);
    *spec = (DatasetSpec){.name = *input.name, .op = OPERATOR_MAP, .input_count = 1};
    spec->name.text = arena_printf(plan->arena, "%s (dealt out for %s)", input.name->text, node->name->text);

    Node dealer = node_new(plan, spec);
    dealer.name = input.name;
    dealer.edges[0].dependency = (Dependency){
        .kind = DEPENDENCY_ONE_TO_ONE, .parent = node->edges[0].dependency.parent, .stage = NONE};
    const bool ok = node_infer_types(plan, &dealer, error) && node_choose_partitioning(plan, &dealer, error);
    mark_order_sensitive(&dealer.graph, node->dataset.spec);
    node->edges[0].dependency.parent = plan_add_node(plan, &dealer);
    return ok;
}

bool node_follow_order(Plan *plan, Node *node, GError **error) {
    for (int32_t i = 0; plan->spec->seeded_fetch_order && i < node->graph.dependency_count; i++) {
        const Node *input = node_input(plan, node, i);
        node->unordered |= input->unordered || (node->edges[i].dependency.kind == DEPENDENCY_SHUFFLE &&
                                                input->graph.partitions > 1);
    }
    if (!node->unordered || !node_input(plan, node, 0)->unordered) {
        return true;
    }
    if (node->dataset.op->computation == COMPUTE_MAP_PARTITIONS) {
        mark_order_sensitive(&node->graph, node->dataset.spec);
    }
    const Partitioner *partitioner = &node->edges[0].partitioner;
    const bool deals = partitioner->kind == PARTITIONER_ROUND_ROBIN && partitioner->partitions > 1;
    return !deals || mark_dealer(plan, node, error);
}
