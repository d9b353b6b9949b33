#include "engine/plan/dataset.h"
#include "engine/trace/trace.h"
#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

enum {
    DEFAULT_BYTES = 256 << 20
};

static Pin read_pin(Reader *reader, const Scope *scope, int32_t stage, const Node *entry) {
    const int32_t partition = read_partition(reader, scope, stage, key_as_node(reader, entry));
    const Nodes items = read_items(reader, entry);
    if (!items.count) {
        reader_fail(reader, &entry->key, "a pin needs an executor for at least one launch");
    }
    int32_t *executors = ARENA_NEW(reader->arena, int32_t, items.count);
    for (int32_t i = 0; i < items.count; i++) {
        executors[i] = read_executor(reader, scope, items.nodes[i]);
    }
    return (Pin){.stage = stage, .partition = partition, .executors = executors, .count = items.count};
}

static void read_pins(Reader *reader, const Node *node, Scenario *scenario) {
    const Scope scope = {.scenario = scenario};
    const Nodes stages = read_entries(reader, node);
    ARENA_LIST(Pin) pins = {0};
    // A stage has two spellings, so distinct keys can still name one partition.
    g_autoptr(GHashTable) pinned = g_hash_table_new(NULL, NULL);
    for (int32_t i = 0; i < stages.count; i++) {
        const int32_t stage = read_stage(reader, &scope, key_as_node(reader, stages.nodes[i]));
        const Nodes entries = read_entries(reader, stages.nodes[i]);
        for (int32_t j = 0; j < entries.count && !reader->error; j++) {
            const Pin pin = read_pin(reader, &scope, stage, entries.nodes[j]);
            if (!g_hash_table_add(pinned,
                                  GSIZE_TO_POINTER((gsize)stage * MAX_DATASET_PARTITIONS + pin.partition))) {
                reader_fail(reader, &entries.nodes[j]->key, "this partition is already pinned");
            }
            *ARENA_PUSH(reader->arena, pins) = pin;
        }
    }
    scenario->setup.cluster.pins = pins.items;
    scenario->setup.cluster.pin_count = pins.count;
}

static Design read_design(Reader *reader, const Node *node) {
    const Nodes items = read_items(reader, node);
    Design design = 0;
    for (int32_t i = 0; i < items.count; i++) {
        const Located name = read_text(reader, items.nodes[i]);
        g_autoptr(GError) error = NULL;
        if (!reader->error && !design_add(&design, name.text, &error)) {
            reader_fail(reader, &name, "%s", error->message);
        }
    }
    return design;
}

static void read_shuffle_service(Reader *reader, const Node *node, Policy *policy) {
    policy->remote_shuffle = node && g_strcmp0(only_item(node)->place.text, "remote") == 0;
    policy->shuffle_service =
        policy->remote_shuffle || read_flag(reader, node, "true, false or remote", false);
}

bool read_fetch_order(Reader *reader, const Node *cluster) {
    const Node *order = node_get(only_item(cluster), "fetch_order");
    return read_choice(reader, order, "fetch order", NAMES("fixed", "seeded"), 2, 0) == 1;
}

// As in Spark, a barrier stage that could never start is refused before anything runs.
static void check_barrier_stages(Reader *reader, const Scenario *scenario) {
    const Graph *graph = &scenario->setup.graph;
    const int32_t cores = scenario->setup.cluster.executors * scenario->setup.cluster.cores;
    for (int32_t s = 0; s < graph->stage_count; s++) {
        const GraphStage *stage = &graph->stages[s];
        if (stage->barrier && stage->partitions > cores) {
            reader_fail(reader, &plan_dataset(scenario->plan, stage->dataset)->spec->name,
                        "the barrier stage '%s' starts its %d tasks together, but the cluster has only %d "
                        "cores; raise cluster.executors or cluster.cores",
                        stage->name, stage->partitions, cores);
        }
    }
    for (int32_t j = 0; j < graph->job_count; j++) {
        if (graph->jobs[j].take != NONE && graph->stages[graph->jobs[j].stage].barrier) {
            reader_fail(
                reader, &plan_job(scenario->plan, j)->spec->dataset,
                "take runs only some of a stage's tasks, and a barrier stage runs them all; use collect");
        }
    }
}

static Policy read_policy(Reader *reader, const Node *node) {
    Policy policy = {0};
    policy.recovery = read_choice(reader, node_get(node, "recovery"), "recovery", RECOVERY_NAMES,
                                  G_N_ELEMENTS(RECOVERY_NAMES), RECOVERY_PRECISE);
    read_shuffle_service(reader, node_get(node, "shuffle_service"), &policy);
    policy.seeded_fetch_order = read_fetch_order(reader, node);
    policy.exclude_after = read_count(reader, node_get(node, "exclude_after"), 0, MAX_TRIES, 0);
    policy.speculation = read_bool(reader, node_get(node, "speculation"), false);
    policy.checksums = read_bool(reader, node_get(node, "checksums"), false);
    policy.max_task_failures =
        read_count(reader, node_get(node, "max_task_failures"), 1, MAX_TRIES, DEFAULT_TASK_FAILURES);
    policy.max_stage_attempts =
        read_count(reader, node_get(node, "max_stage_attempts"), 1, MAX_TRIES, DEFAULT_STAGE_ATTEMPTS);
    policy.fetch_retries =
        read_count(reader, node_get(node, "fetch_retries"), 0, MAX_TRIES, DEFAULT_FETCH_RETRIES);
    policy.design = read_design(reader, node_get(node, "design"));
    return policy;
}

void read_cluster(Reader *reader, const Node *node, Scenario *scenario) {
    static const char *const ORDERS[] = {
        [ORDER_FIXED] = "fixed", [ORDER_SEEDED] = "seeded", [ORDER_FREE] = "free"};
    node = only_item(node);
    allow_keys(reader, node, "cluster",
               NAMES("executors", "cores", "hosts", "memory", "placement", "pin", "order", "recovery",
                     "shuffle_service", "max_task_failures", "max_stage_attempts", "fetch_retries",
                     "speculation", "checksums", "max_result_size", "design", "max_scratch", "exclude_after",
                     "fetch_order"));
    Cluster *cluster = &scenario->setup.cluster;
    cluster->executors = read_count(reader, node_get(node, "executors"), 1, MAX_CLUSTER_EXECUTORS, 2);
    cluster->cores = read_count(reader, node_get(node, "cores"), 1, MAX_EXECUTOR_CORES, 1);
    const Node *hosts = node_get(node, "hosts");
    cluster->hosts = read_count(reader, hosts, 1, MAX_CLUSTER_EXECUTORS, cluster->executors);
    if (cluster->hosts > cluster->executors) {
        reader_fail(reader, &hosts->place, "%d hosts need at least as many executors, but there are %d",
                    cluster->hosts, cluster->executors);
    }
    cluster->placement = read_choice(reader, node_get(node, "placement"), "placement", PLACEMENT_NAMES,
                                     G_N_ELEMENTS(PLACEMENT_NAMES), PLACEMENT_FIXED);
    read_pins(reader, node_get(node, "pin"), scenario);
    check_barrier_stages(reader, scenario);

    scenario->setup.policy = read_policy(reader, node);
    scenario->order =
        read_choice(reader, node_get(node, "order"), "order", ORDERS, G_N_ELEMENTS(ORDERS), ORDER_FIXED);
    scenario->order_given = node_get(node, "order") != NULL;
    scenario->memory = read_bytes(reader, node_get(node, "memory"), MIN_MEMORY_BYTES, DEFAULT_BYTES);
    scenario->max_result_size = read_bytes(reader, node_get(node, "max_result_size"), 1, DEFAULT_BYTES);
    scenario->max_scratch = read_bytes(reader, node_get(node, "max_scratch"), 1, 0);
}
