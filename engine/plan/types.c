// Works out each dataset's types, and compiles its expressions against them.
#include "engine/plan/builder.h"

// A type only widens, and only so often, unless it nests itself and would never settle.
enum {
    MOST_WIDENINGS = 16
};

typedef struct {
    Arena *arena;
    const Located *owner; // the place of an expression that is missing
    GError **error;
} Compiler;

static const Expr *compile(const Compiler *compiler, const char *name, const Located *source,
                           const ExprVariable *variables, int32_t count) {
    if (!source->text) {
        located_fail(compiler->error, compiler->owner, "'%s' needs a '%s'", compiler->owner->text, name);
        return NULL;
    }
    return expr_compile(compiler->arena, source, variables, count, compiler->error);
}

// Leaves `*expr` as it is if the user wrote none.
static bool compile_optional(const Compiler *compiler, const Located *source, const ExprVariable *variables,
                             int32_t count, const Expr **expr) {
    if (source->text) {
        *expr = expr_compile(compiler->arena, source, variables, count, compiler->error);
    }
    return !source->text || *expr;
}

static bool include_literal(const Compiler *compiler, const Type **type, const Value *value, const char *part,
                            int64_t item) {
    const Type *own = type_of_value(compiler->arena, value);
    const Type *common = own ? type_common(compiler->arena, *type, own) : NULL;
    if (!common) {
        return located_fail(
            compiler->error, compiler->owner,
            "the %ss of '%s' must be of one type, but item %" G_GINT64_FORMAT " has %s after %s", part,
            compiler->owner->text, item + 1, own ? type_name(compiler->arena, own) : "a mixed list",
            type_name(compiler->arena, *type));
    }
    *type = common;
    return true;
}

static bool type_parallelize(const Compiler *compiler, PlanDataset *dataset) {
    for (int64_t i = 0; i < dataset->spec->record_count; i++) {
        const LiteralRecord *record = &dataset->spec->records[i];
        if (!include_literal(compiler, &dataset->key_type, &record->key, "key", i) ||
            !include_literal(compiler, &dataset->value_type, &record->value, "value", i)) {
            return false;
        }
    }
    return true;
}

static bool type_source(const Compiler *compiler, PlanDataset *dataset) {
    switch (dataset->op->input) {
    case READS_RANGE:
        dataset->value_type = type_scalar(TYPE_INT);
        return true;
    case READS_FILES:
        dataset->value_type = type_scalar(TYPE_STRING);
        return true;
    case READS_RECORDS:
        return type_parallelize(compiler, dataset);
    case READS_ONE_DATASET:
    case READS_TWO_DATASETS:
    case READS_DATASET_LIST:
        break;
    }
    g_assert_not_reached();
}

static bool passes_any_array(const Expr *expr, int32_t variables) {
    bool passes = false;
    for (int32_t i = 0; i < variables; i++) {
        passes |= expr_passes_arrays(expr, i);
    }
    return passes;
}

// Compiles `key` and `value`, and takes their types.
static bool type_outputs(const Compiler *compiler, PlanDataset *dataset, const ExprVariable *variables,
                         int32_t count) {
    if (!compile_optional(compiler, &dataset->spec->key, variables, count, &dataset->key) ||
        !compile_optional(compiler, &dataset->spec->value, variables, count, &dataset->value)) {
        return false;
    }
    dataset->key_type = dataset->key ? expr_type(dataset->key) : dataset->key_type;
    dataset->value_type = dataset->value ? expr_type(dataset->value) : dataset->value_type;
    dataset->arrays_are_bags &= (dataset->key ? passes_any_array(dataset->key, count)
                                              : type_contains(dataset->key_type, TYPE_ARRAY)) ||
                                (dataset->value ? passes_any_array(dataset->value, count)
                                                : type_contains(dataset->value_type, TYPE_ARRAY));
    return true;
}

static bool type_filter(const Compiler *compiler, PlanDataset *dataset, const ExprVariable *record) {
    const Expr *where = compile(compiler, "where", &dataset->spec->where, record, 2);
    if (!where) {
        return false;
    }
    if (expr_type(where)->kind != TYPE_BOOL && expr_type(where)->kind != TYPE_NULL) {
        return located_fail(compiler->error, &dataset->spec->where, "'where' must be a boolean, not %s",
                            type_name(compiler->arena, expr_type(where)));
    }
    dataset->where = expr_widen(compiler->arena, where, type_scalar(TYPE_BOOL));
    return true;
}

// `variables` has room for `item` after its `count`.
static bool type_explode(const Compiler *compiler, PlanDataset *dataset, ExprVariable *variables,
                         int32_t count) {
    Arena *arena = compiler->arena;
    const Expr *explode = compile(compiler, "explode", &dataset->spec->explode, variables, count);
    if (!explode) {
        return false;
    }
    if (expr_type(explode)->kind == TYPE_NULL) {
        explode = expr_widen(arena, explode, type_array(arena, type_scalar(TYPE_NULL)));
    }
    if (expr_type(explode)->kind != TYPE_ARRAY) {
        return located_fail(compiler->error, &dataset->spec->explode, "'explode' must be an array, not %s",
                            type_name(arena, expr_type(explode)));
    }
    variables[count] = (ExprVariable){.name = "item", .type = expr_type(explode)->children[0]};
    dataset->explode = explode;
    dataset->key = dataset->op->computation == COMPUTE_FLAT_MAP ? expr_variable(arena, 0, dataset->key_type)
                                                                : expr_null(arena);
    dataset->value = expr_variable(arena, count, variables[count].type);
    return type_outputs(compiler, dataset, variables, count + 1);
}

typedef struct {
    const Located *create, *zero; // at most one; with neither, the first value is the accumulator
    const Located *seq;           // NULL: `with` takes the values too
    const Located *with;
    const Type *value;
} CombineSources;

static const Expr *compile_with(const Compiler *compiler, const CombineSources *sources, ExprVariable left,
                                const Type *right) {
    left.name = "a";
    const ExprVariable variables[] = {left, {.name = "b", .type = right}};
    return compile(compiler, "with", sources->with, variables, 2);
}

static const Expr *compile_seq(const Compiler *compiler, const CombineSources *sources, ExprVariable left) {
    if (!sources->seq) {
        return compile_with(compiler, sources, left, sources->value);
    }
    left.name = "acc";
    const ExprVariable variables[] = {left, {.name = "value", .type = sources->value}};
    return compile(compiler, "seq", sources->seq, variables, 2);
}

static bool widen_accumulator(const Compiler *compiler, const Type **accumulator, const Expr *expr,
                              const Located *source) {
    if (!expr) {
        return false;
    }
    const Type *common = type_common(compiler->arena, *accumulator, expr_type(expr));
    if (!common) {
        return located_fail(compiler->error, source, "this gives %s, but what it accumulates is %s",
                            type_name(compiler->arena, expr_type(expr)),
                            type_name(compiler->arena, *accumulator));
    }
    *accumulator = common;
    return true;
}

// Widens the accumulator's type until `seq` and `with` both give what they take.
static const Type *infer_accumulator_type(const Compiler *compiler, const CombineSources *sources,
                                          const Type *type, CombineFunctions *functions) {
    const Located *seq_source = sources->seq ? sources->seq : sources->with;
    for (int round = 0; round < MOST_WIDENINGS; round++) {
        const Type *before = type;
        functions->seq = compile_seq(compiler, sources, (ExprVariable){.type = type});
        if (!widen_accumulator(compiler, &type, functions->seq, seq_source)) {
            return NULL;
        }
        functions->with = compile_with(compiler, sources, (ExprVariable){.type = type}, type);
        if (!widen_accumulator(compiler, &type, functions->with, sources->with)) {
            return NULL;
        }
        if (type_equal(before, type)) {
            return type;
        }
    }
    located_fail(compiler->error, seq_source, "the accumulator's type nests deeper with every value");
    return NULL;
}

static const Type *type_combine(const Compiler *compiler, const CombineSources *sources,
                                CombineFunctions *functions) {
    Arena *arena = compiler->arena;
    const Expr *first = expr_variable(arena, 0, sources->value);
    if (sources->zero) {
        first = compile(compiler, "zero", sources->zero, NULL, 0);
    } else if (sources->create) {
        const ExprVariable value = {.name = "value", .type = sources->value};
        first = compile(compiler, "create", sources->create, &value, 1);
    }
    const Type *type = first ? infer_accumulator_type(compiler, sources, expr_type(first), functions) : NULL;
    if (!type) {
        return NULL;
    }
    first = expr_widen(arena, first, type);
    if (sources->zero) {
        first = compile_seq(compiler, sources, (ExprVariable){.type = type, .substitute = first});
        if (!first) {
            return NULL;
        }
    }
    functions->create = expr_widen(arena, first, type);
    functions->seq = expr_widen(arena, functions->seq, type);
    functions->with = expr_widen(arena, functions->with, type);
    return type;
}

static bool type_by_key(const Compiler *compiler, PlanDataset *dataset) {
    const DatasetSpec *spec = dataset->spec;
    const CombineSources sources = {.create = operator_requires(spec->op, "create") ? &spec->create : NULL,
                                    .zero = operator_requires(spec->op, "zero") ? &spec->zero : NULL,
                                    .seq = operator_requires(spec->op, "seq") ? &spec->seq : NULL,
                                    .with = &spec->with,
                                    .value = dataset->value_type};
    dataset->value_type = type_combine(compiler, &sources, &dataset->combine);
    if (!dataset->value_type) {
        return false;
    }
    dataset->arrays_are_bags |= passes_any_array(dataset->combine.with, 2);
    return true;
}

// Puts a map between the node and an input whose types are narrower than these.
static bool widen_input(Plan *plan, Node *node, int32_t input, const Type *key, const Type *value,
                        GError **error) {
    const Node parent = *node_input(plan, node, input);
    const bool same_key = type_equal(parent.dataset.key_type, key);
    if (same_key && type_equal(parent.dataset.value_type, value)) {
        return true;
    }
    DatasetSpec *spec = ARENA_NEW(plan->arena, DatasetSpec, 1);
    *spec = (DatasetSpec){.name = *parent.name, .op = OPERATOR_MAP, .input_count = 1};
    spec->name.text = arena_printf(plan->arena, "%s (widened for %s)", parent.name->text, node->name->text);
    spec->preserves_partitioning = same_key || parent.dataset.key_type->kind == TYPE_NULL;

    Node map = node_new(plan, spec);
    map.name = parent.name;
    map.edges[0] = node->edges[input];
    map.unordered = parent.unordered;
    map.dataset.key_type = key;
    map.dataset.value_type = value;
    map.dataset.arrays_are_bags = parent.dataset.arrays_are_bags;
    map.dataset.key = expr_widen(plan->arena, expr_variable(plan->arena, 0, parent.dataset.key_type), key);
    map.dataset.value =
        expr_widen(plan->arena, expr_variable(plan->arena, 1, parent.dataset.value_type), value);
    const bool ok = node_choose_partitioning(plan, &map, error);
    node->edges[input].dependency.parent = plan_add_node(plan, &map);
    return ok;
}

static bool include_input(const Compiler *compiler, const Type **type, const Type *own, const char *part,
                          const Located *input) {
    const Type *common = type_common(compiler->arena, *type, own);
    if (!common) {
        return located_fail(compiler->error, input, "the %ss of '%s' are %s, but those before it are %s",
                            part, input->text, type_name(compiler->arena, own),
                            type_name(compiler->arena, *type));
    }
    *type = common;
    return true;
}

// Brings the keys of all inputs to one type, and for a union the values too.
static bool unify_inputs(const Compiler *compiler, Plan *plan, Node *node) {
    PlanDataset *dataset = &node->dataset;
    const bool values = dataset->op->computation == COMPUTE_CONCATENATE;
    for (int32_t i = 1; i < node->graph.dependency_count; i++) {
        const PlanDataset *input = &node_input(plan, node, i)->dataset;
        const Located *name = &dataset->spec->inputs[i];
        if (!include_input(compiler, &dataset->key_type, input->key_type, "key", name) ||
            (values && !include_input(compiler, &dataset->value_type, input->value_type, "value", name))) {
            return false;
        }
        dataset->arrays_are_bags |= input->arrays_are_bags;
    }
    for (int32_t i = 0; i < node->graph.dependency_count; i++) {
        const Type *value = values ? dataset->value_type : node_input(plan, node, i)->dataset.value_type;
        if (!widen_input(plan, node, i, dataset->key_type, value, compiler->error)) {
            return false;
        }
    }
    return true;
}

static bool type_join(const Compiler *compiler, Plan *plan, Node *node) {
    const Type *sides[2];
    for (int32_t i = 0; i < 2; i++) {
        sides[i] = node_input(plan, node, i)->dataset.value_type;
        if (node->dataset.op->computation == COMPUTE_COGROUP) {
            sides[i] = type_array(plan->arena, sides[i]);
            node->dataset.arrays_are_bags = true;
        }
    }
    node->dataset.value_type = type_tuple(plan->arena, sides, 2);
    return unify_inputs(compiler, plan, node);
}

static bool type_operator(const Compiler *compiler, Plan *plan, Node *node) {
    PlanDataset *dataset = &node->dataset;
    ExprVariable variables[3] = {{.name = "key", .type = dataset->key_type},
                                 {.name = "value", .type = dataset->value_type}};
    switch (dataset->op->computation) {
    case COMPUTE_SOURCE:
        return type_source(compiler, dataset);
    case COMPUTE_MAP:
        return type_outputs(compiler, dataset, variables, 2);
    case COMPUTE_FILTER:
        return type_filter(compiler, dataset, variables);
    case COMPUTE_FLAT_MAP:
        return type_explode(compiler, dataset, variables, 2);
    case COMPUTE_MAP_PARTITIONS:
        variables[0].name = "rows";
        variables[0].type =
            type_array(plan->arena, type_pair(plan->arena, dataset->key_type, dataset->value_type));
        return type_explode(compiler, dataset, variables, 1);
    case COMPUTE_CONCATENATE:
        return unify_inputs(compiler, plan, node);
    case COMPUTE_COMBINE:
        return type_by_key(compiler, dataset);
    case COMPUTE_GROUP:
        dataset->value_type = type_array(plan->arena, dataset->value_type);
        dataset->arrays_are_bags = true;
        return true;
    case COMPUTE_JOIN:
    case COMPUTE_COGROUP:
        return type_join(compiler, plan, node);
    case COMPUTE_IDENTITY:
    case COMPUTE_DISTINCT:
    case COMPUTE_SORT:
        return true;
    }
    g_assert_not_reached();
}

static bool any_is_random(const Expr *const *exprs, size_t count) {
    bool random = false;
    for (size_t i = 0; i < count; i++) {
        random |= exprs[i] && expr_is_random(exprs[i]);
    }
    return random;
}

bool node_infer_types(Plan *plan, Node *node, GError **error) {
    PlanDataset *dataset = &node->dataset;
    dataset->key_type = dataset->value_type = type_scalar(TYPE_NULL);
    if (node->graph.dependency_count > 0) {
        const PlanDataset *input = &node_input(plan, node, 0)->dataset;
        dataset->key_type = input->key_type;
        dataset->value_type = input->value_type;
        dataset->arrays_are_bags = input->arrays_are_bags;
    }
    const Compiler compiler = {.arena = plan->arena, .owner = node->name, .error = error};
    if (!type_operator(&compiler, plan, node)) {
        return false;
    }
    const Expr *const exprs[] = {dataset->key,         dataset->value,          dataset->where,
                                 dataset->explode,     dataset->combine.create, dataset->combine.seq,
                                 dataset->combine.with};
    node->graph.indeterminate = any_is_random(exprs, G_N_ELEMENTS(exprs));
    node->graph.declared_indeterminate = node->graph.indeterminate && !dataset->spec->declared_determinate;
    return type_check_size(dataset->key_type, node->name, error) &&
           type_check_size(dataset->value_type, node->name, error);
}

bool job_infer_types(Plan *plan, PlanJob *job, GError **error) {
    if (ACTIONS[job->spec->action].output != YIELDS_REDUCTION) {
        return true;
    }
    const Located owner = {ACTIONS[job->spec->action].name, job->spec->dataset.file, job->spec->dataset.line,
                           job->spec->dataset.column};
    const Compiler compiler = {.arena = plan->arena, .owner = &owner, .error = error};
    const CombineSources sources = {.with = &job->spec->with,
                                    .value = plan_dataset(plan, job->dataset)->value_type};
    job->reduce_type = type_combine(&compiler, &sources, &job->reduce);
    if (job->reduce_type && expr_is_random(job->reduce.with)) {
        return located_fail(error, sources.with, "a reduce cannot call rand(); call it in a dataset");
    }
    return job->reduce_type != NULL;
}
