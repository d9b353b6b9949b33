#include "scenarios/runner/run/replay.h"

#include "scenarios/runner/run/input_digests.h"

static bool same_graph(const Graph *a, const Graph *b) {
    bool same = a->stage_count == b->stage_count && a->job_count == b->job_count &&
                a->dataset_count == b->dataset_count;
    for (int32_t s = 0; same && s < a->stage_count; s++) {
        same = a->stages[s].partitions == b->stages[s].partitions;
    }
    return same;
}

static bool check_repeatable(const TraceHeader *header, const char *path, BackendFinder find_backend,
                             GError **error) {
    if (!header->scenario) {
        return fail_input(
            error, "%s holds no scenario, so there is nothing to run; restage check can judge it", path);
    }
    const Backend *backend = find_backend(header->engine);
    return !backend || !backend->counterpart ||
           fail_input(error, "%s is a run on %s, whose order cannot be repeated; use run --on %s", path,
                      backend->title, backend->name);
}

static bool load_scenario(Replay *replay, const TraceHeader *header, const char *path, const char *inputs,
                          GError **error) {
    g_autofree char *beside = g_path_get_dirname(path);
    g_autofree char *folder = g_canonicalize_filename(inputs ? inputs : beside, NULL);
    g_autofree char *label = g_strdup_printf("%s (its scenario)", path);
    replay->scenario = scenario_parse(header->scenario, label, folder, true, error);
    if (!replay->scenario || !inputs_verify(replay->scenario, header, error)) {
        if (header->input_count > 0) {
            g_prefix_error(
                error, "a replay reads the recorded inputs from the trace's folder, or from --inputs DIR: ");
        }
        return false;
    }
    for (int32_t i = 0; i < header->override_count && replay->scenario->order != ORDER_FIXED; i++) {
        replay->scenario->order_overridden |= g_str_has_prefix(header->overrides[i], "cluster.order=");
    }
    return same_graph(&header->setup.graph, &replay->scenario->setup.graph) ||
           fail_input(error, "%s: its stages are not those of the scenario in it", path);
}

static int32_t find_difference(const Verdict *recorded, const Verdict *replayed) {
    const EventList *before = &recorded->trace->events;
    const EventList *now = &replayed->trace->events;
    const bool exact =
        !recorded->summary.simulated && g_strcmp0(recorded->trace->header.version, RESTAGE_VERSION) == 0;
    for (int32_t i = 0; i < before->count; i++) {
        if (i == now->count || !(exact ? event_equal : event_repeats)(&now->items[i], &before->items[i])) {
            return i;
        }
        if (recorded->summary.simulated && before->items[i].type == EVENT_RUN_ENDED) {
            break; // a simulation has no results to follow
        }
    }
    return NONE;
}

// A trace holds digests and not results, so a result that missed its expectation shows only by contrast.
static bool recorded_results_missed(const Replay *replay) {
    bool differ = false;
    for (int32_t j = 0; j < replay->scenario->setup.graph.job_count; j++) {
        const Event *before = replay->recorded->summary.jobs[j].result;
        const Event *now = replay->verdict->summary.jobs[j].result;
        differ |= before && now && before->digest != now->digest;
    }
    return differ && replay->scenario->expect.results && replay->verdict->kind == VERDICT_PASS;
}

bool replay_run(Replay *replay, const char *trace_path, const char *inputs, bool recorded_defect,
                const Design *design, const TrialOptions *given, BackendFinder find_backend, GError **error) {
    g_autoptr(Trace) trace = trace_read(trace_path, error);
    if (!trace || !check_repeatable(&trace->header, trace_path, find_backend, error) ||
        !load_scenario(replay, &trace->header, trace_path, inputs, error)) {
        return false;
    }
    const TraceHeader *header = &trace->header;
    replay->scenario->setup.policy.design = design ? *design : header->setup.policy.design;
    replay->recorded = verdict_new(replay->scenario);
    replay->recorded->trace = g_steal_pointer(&trace);
    verdict_judge(replay->recorded);

    const char **overrides = ARENA_NEW(replay->recorded->arena, const char *, header->override_count + 1);
    for (int32_t i = 0; i < header->override_count; i++) {
        overrides[i] = header->overrides[i];
    }
    TrialOptions options = *given;
    options.replay = trace_path;
    options.confined = true;
    options.overrides = overrides;
    options.scheduler.defect = recorded_defect ? header->defect : given->scheduler.defect;
    if (!scheduler_choice_check(&options.scheduler, error)) {
        return false;
    }
    replay->verdict = trial_run(replay->scenario, &options);
    replay->first_difference =
        replay->verdict->trace ? find_difference(replay->recorded, replay->verdict) : NONE;
    replay->recorded_failure = replay->recorded->kind == VERDICT_FAIL ||
                               g_strcmp0(header->verdict, VERDICT_NAMES[VERDICT_FAIL]) == 0 ||
                               replay->recorded->kind == VERDICT_XFAIL ||
                               (replay->verdict->trace && recorded_results_missed(replay));
    return true;
}

void replay_clear(Replay *replay) {
    verdict_free(replay->verdict);
    verdict_free(replay->recorded);
    g_clear_pointer(&replay->scenario, scenario_free);
}

static char *describe_at(const Trace *trace, int32_t index) {
    GString *text = g_string_new(NULL);
    if (index < trace->events.count) {
        event_describe(text, &trace->header.setup, &trace->events.items[index]);
    } else {
        g_string_append(text, "nothing: the run had ended");
    }
    return g_string_free(text, false);
}

static bool is_fixed(const Replay *replay) {
    return replay->recorded_failure && replay->verdict->kind == VERDICT_PASS;
}

void replay_describe(GString *out, const Replay *replay) {
    const Trace *recorded = replay->recorded->trace;
    const Trace *replayed = replay->verdict->trace;
    if (!replayed) {
        return;
    }
    if (recorded->header.scheduler && !replayed->header.scheduler) {
        g_string_append_printf(out,
                               "The recorded scheduler (%s) was not run, and the built-in one took its seat; "
                               "--scheduler names one to run.\n",
                               recorded->header.scheduler);
    }
    if (replay->first_difference != NONE) {
        g_autofree char *before = describe_at(recorded, replay->first_difference);
        g_autofree char *now = describe_at(replayed, replay->first_difference);
        g_string_append_printf(out, "The first event that differs is #%d.\n  recorded: %s\n  replayed: %s\n",
                               replay->first_difference, before, now);
    } else if (replay->recorded->summary.ended) {
        g_string_append_printf(out, "The replay gave the same %d events as the recording.\n",
                               recorded->events.count);
    } else {
        g_string_append_printf(
            out,
            "The recording is cut short. The replay gave the same %d events, and then ran on to the end.\n",
            recorded->events.count);
    }
    if (is_fixed(replay)) {
        g_string_append(out, "The recorded failure no longer happens.\n");
    }
}

void replay_to_json(Json *json, const char *key, const Replay *replay) {
    const Trace *recorded = replay->recorded->trace;
    json_open_object(json, key);
    json_bool(json, "same", replay->verdict->trace && replay->first_difference == NONE);
    json_int(json, "recorded_events", recorded->events.count);
    json_bool(json, "cut_short", !replay->recorded->summary.ended);
    json_bool(json, "fixed", is_fixed(replay));
    if (replay->first_difference == NONE) {
        json_null(json, "first_difference");
    } else {
        g_autofree char *before = describe_at(recorded, replay->first_difference);
        g_autofree char *now = describe_at(replay->verdict->trace, replay->first_difference);
        json_open_object(json, "first_difference");
        json_int(json, "event", replay->first_difference);
        json_string(json, "recorded", before);
        json_string(json, "replayed", now);
        json_close_object(json);
    }
    json_close_object(json);
}
