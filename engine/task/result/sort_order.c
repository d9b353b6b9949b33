#include "engine/task/result/sort_order.h"

#include "engine/plan/dataset.h"

static bool add_step(RecordPath *path, int32_t step) {
    if (path->length == LONGEST_RECORD_PATH) {
        return false;
    }
    path->steps[path->length++] = step;
    return true;
}

// How many steps of `key` the expression takes, if it is a variable or a field on the way to it; else NONE.
static int32_t steps_towards(const Expr *expr, const RecordPath *key) {
    const ExprNode node = expr_node(expr);
    const int32_t before = g_str_equal(node.name, "variable") ? 0
                           : g_str_equal(node.name, "field")  ? steps_towards(node.arguments[0], key)
                                                              : NONE;
    return before != NONE && before < key->length && key->steps[before] == node.position ? before + 1 : NONE;
}

// Extends `found` to where the expression puts the key, or its opposite, which has the same ties.
static bool find_key(const Expr *expr, const RecordPath *key, RecordPath *found) {
    const ExprNode node = expr_node(expr);
    if (g_str_equal(node.name, "negative")) {
        return find_key(node.arguments[0], key, found);
    }
    for (int32_t i = 0; g_str_equal(node.name, "tuple") && i < node.argument_count; i++) {
        RecordPath inside = *found;
        if (add_step(&inside, i) && find_key(node.arguments[i], key, &inside)) {
            *found = inside;
            return true;
        }
    }
    int32_t taken = steps_towards(expr, key);
    while (taken != NONE && taken < key->length && add_step(found, key->steps[taken])) {
        taken++;
    }
    return taken == key->length;
}

static RecordPath follow_key(const PlanDataset *dataset, RecordPath key) {
    const Expr *const outputs[] = {dataset->key, dataset->value};
    for (int32_t side = 0; key.length > 0 && side < 2; side++) {
        RecordPath found = {{side}, 1};
        if (!outputs[side] && key.steps[0] == side) {
            return key;
        }
        if (outputs[side] && find_key(outputs[side], &key, &found)) {
            return found;
        }
    }
    return (RecordPath){0};
}

SortOrder sort_order_of(const Plan *plan, int32_t dataset) {
    const PlanDataset *planned = plan_dataset(plan, dataset);
    const GraphDataset *node = &plan_graph(plan)->datasets[dataset];
    const Computation computation = planned->op->computation;
    if (computation == COMPUTE_SORT) {
        return (SortOrder){planned->key_type->kind != TYPE_NULL, {{0}, 1}};
    }
    const bool maps = computation == COMPUTE_MAP || computation == COMPUTE_FLAT_MAP;
    const bool keeps_order = maps || computation == COMPUTE_MAP_PARTITIONS || computation == COMPUTE_FILTER ||
                             computation == COMPUTE_IDENTITY;
    if (!keeps_order || node->dependencies[0].kind == DEPENDENCY_SHUFFLE) {
        return (SortOrder){0};
    }
    SortOrder order = sort_order_of(plan, node->dependencies[0].parent);
    if (maps || computation == COMPUTE_MAP_PARTITIONS) {
        order.key = maps ? follow_key(planned, order.key) : (RecordPath){0};
    }
    return order;
}
