#include "scenarios/runner/load/scenario.h"
#include "faults/spark/log/indexes.h"
#include "scenarios/runner/spark/incident/episode.h"

enum {
    MAX_SETTING = 1000 // of a scenario's limits on failures and retries
};

// Where each registered copy of each partition was made, in order. A kill_task uses up a launch too.
static IndexList **gather_placements(const Episode *episode) {
    const int32_t stage_count = episode->audit->trace->header.setup.graph.stage_count;
    IndexList **placements = (IndexList **)ARENA_NEW(episode->arena, IndexList *, stage_count);
    for (int32_t stage = 0; stage < stage_count; stage++) {
        placements[stage] = ARENA_NEW(episode->arena, IndexList, episode->named[stage].partitions);
    }
    for (int32_t task = 0; task < episode->log->tasks.count; task++) {
        const AuditTask *known = &episode->audit->tasks[task];
        const LogTask *logged = &episode->log->tasks.items[task];
        if (episode_has_task(episode, task) &&
            (known->registered_at != NONE || logged->ending == ENDING_FAILED)) {
            *ARENA_PUSH(episode->arena, placements[known->id.stage][known->id.partition]) =
                episode->executors[logged->executor];
        }
    }
    return placements;
}

// A fault at the last output that an executor finished must find none finished there that Spark had not. And
// a file that goes then must still have a reader to come.
static void keep_order_at_first_loss(const Episode *episode, IndexList **placements) {
    const Incident *incident = &episode->audit->incidents.items[episode->incidents.items[0]];
    const int32_t last = episode_last_output(episode, incident);
    if (last == NONE || incident->kind != INCIDENT_FETCH_FAILED) {
        return;
    }
    const TaskId id = episode->audit->tasks[last].id;
    const int32_t blamed = episode->executors[incident->executor];
    g_autofree bool *finished = g_new0(bool, episode->named[id.stage].partitions);
    for (int32_t task = 0; task < episode->log->tasks.count; task++) {
        const AuditTask *known = &episode->audit->tasks[task];
        if (known->id.stage == id.stage && known->registered_at != NONE &&
            known->registered_at < incident->record) {
            finished[known->id.partition] = true;
        }
    }
    for (int32_t partition = 0; partition < episode->named[id.stage].partitions; partition++) {
        IndexList *executors = &placements[id.stage][partition];
        if (!finished[partition] && executors->count > 0 &&
            (partition > id.partition || executors->items[0] == blamed)) {
            const int32_t eventual = executors->items[executors->count - 1];
            *ARENA_PUSH(episode->arena, *executors) = eventual;
            executors->items[0] = partition > id.partition ? blamed : (blamed + 1) % episode->executor_count;
        }
    }
}

static Node *write_pins(const Episode *episode) {
    Arena *arena = episode->arena;
    IndexList **placements = gather_placements(episode);
    if (episode->incidents.count > 0) {
        keep_order_at_first_loss(episode, placements);
    }
    Node *pins = node_new_map(arena);
    for (int32_t stage = 0; stage < episode->audit->trace->header.setup.graph.stage_count; stage++) {
        Node *partitions = node_new_map(arena);
        for (int32_t partition = 0; partition < episode->named[stage].partitions; partition++) {
            IndexList *executors = &placements[stage][partition];
            // A launch whose fetch fails uses up an entry, and where the next goes matters to the next loss.
            if (executors->count > 0 && episode->incidents.count > 1) {
                const int32_t eventual = executors->items[executors->count - 1];
                *ARENA_PUSH(arena, *executors) = eventual;
            }
            if (executors->count > 0) {
                node_add(arena, partitions, arena_printf(arena, "%d", partition),
                         node_new_integers(arena, executors->items, executors->count));
            }
        }
        if (partitions->children.count > 0) {
            node_add(arena, pins, episode->named[stage].name, partitions);
        }
    }
    return pins;
}

static void fill_cluster(const Episode *episode, Node *cluster) {
    Arena *arena = episode->arena;
    const Policy *policy = &episode->log->policy;
    node_add(arena, cluster, "executors", node_new_integer(arena, episode->executor_count));
    node_add(arena, cluster, "hosts", node_new_integer(arena, episode->host_count));
    node_add(arena, cluster, "recovery", node_new_string(arena, RECOVERY_NAMES[policy->recovery]));
    node_add(arena, cluster, "shuffle_service", node_new_bool(arena, policy->shuffle_service));
    node_add(arena, cluster, "max_task_failures",
             node_new_integer(arena, MIN(policy->max_task_failures, MAX_SETTING)));
    node_add(arena, cluster, "max_stage_attempts",
             node_new_integer(arena, MIN(policy->max_stage_attempts, MAX_SETTING)));
    node_add(arena, cluster, "fetch_retries",
             node_new_integer(arena, MIN(policy->fetch_retries, MAX_SETTING)));
    node_add(arena, cluster, "pin", write_pins(episode));
}

// The recomputation is left out of `expect`, so that --set can ask what another policy would have cost.
static void add_expectations(const Episode *episode, Node *root) {
    Arena *arena = episode->arena;
    Node *outcomes = node_new_list(arena);
    bool any_aborted = false;
    for (int32_t i = 0; i < episode->jobs.count; i++) {
        const LogJob *job = &episode->log->jobs.items[episode->jobs.items[i]];
        const bool aborted = job->outcome == JOB_FAILED &&
                             (job->reason == REASON_TASK_FAILURES || job->reason == REASON_STAGE_ATTEMPTS);
        node_append(arena, outcomes, node_new_string(arena, aborted ? "aborted" : "succeeded"));
        any_aborted |= aborted;
    }
    Node *expect = node_new_map(arena);
    if (any_aborted) {
        node_add(arena, expect, "outcome", outcomes);
    }
    for (int32_t i = 0; i < episode->log->stages.count; i++) {
        if (episode->stages[i] && episode->log->stages.items[i].indeterminate) {
            node_set(arena, expect, "same_result", node_new_bool(arena, false));
        }
    }
    if (expect->children.count > 0) {
        node_add(arena, root, "expect", expect);
    }
}

static void append_heading(GString *out, const Episode *episode) {
    int32_t recomputed = 0;
    for (int32_t task = 0; task < episode->log->tasks.count; task++) {
        recomputed += episode_has_task(episode, task) && episode->audit->tasks[task].registered_at != NONE &&
                      episode_earlier_copies(episode, task) > 0;
    }
    g_string_append_printf(
        out,
        "# Made by restage audit from a Spark event log. In these jobs, Spark recomputed %d map outputs.\n"
        "# For what something else would have cost, run it with --set cluster.recovery=precise\n"
        "# or --set cluster.shuffle_service=true.\n",
        recomputed);
}

bool audit_to_scenario(GString *out, const AuditView *view, int32_t incident, GError **error) {
    Arena *arena = view->arena;
    Episode episode = episode_around(view->audit, &view->audit->incidents.items[incident], arena);
    if (episode.jobs.count == 0) {
        return fail_input(error,
                          "--scenario: the log is missing the start of the job that the incident struck");
    }
    Node *root = node_new_map(arena);
    node_add(arena, root, "name", node_new_string(arena, "an incident from a Spark event log"));
    Node *cluster = node_add(arena, root, "cluster", node_new_map(arena));
    g_autoptr(GHashTable) cache_indexes = indexes_new();
    episode.cache_indexes = cache_indexes;
    episode_add_lineage(&episode, root);
    episode_fold_cluster(&episode);
    fill_cluster(&episode, cluster);
    node_add(arena, root, "faults", episode_faults(&episode));
    add_expectations(&episode, root);
    append_heading(out, &episode);
    document_write(out, root);
    // An application can be past a scenario's limits, and it is kinder to say so now.
    g_autoptr(Scenario) loaded = scenario_parse(out->str, "the scenario", "/", true, error);
    return loaded != NULL;
}
