#include "scenarios/runner/load/scenario_limits.h"
#include "scenarios/runner/load/sections.h"

#include <string.h>

// Gives it without "." parts and spare slashes.
static Located read_save_path(Reader *reader, const Node *node) {
    Located path = read_text(reader, node);
    if (!path.text) {
        return path;
    }
    if (strlen(path.text) > NAME_MAX) {
        reader_fail(reader, &path, "this path is longer than the limit of %d bytes", NAME_MAX);
        return path;
    }
    g_auto(GStrv) parts = g_strsplit(path.text, "/", -1);
    g_autofree char *rooted = g_canonicalize_filename(path.text, "/");
    if (g_path_is_absolute(path.text) || g_strv_contains((Names)parts, "..") || !rooted[1]) {
        reader_fail(reader, &path,
                    "the path '%s' must name a folder inside the run's scratch folder: relative, and without "
                    "'..'. Use --output-dir to keep it",
                    path.text);
    }
    path.text = arena_strdup(reader->arena, rooted + 1);
    return path;
}

static bool path_holds(const char *outer, const char *inner) {
    const size_t length = strlen(outer);
    return strncmp(outer, inner, length) == 0 && (inner[length] == '\0' || inner[length] == '/');
}

static void check_path_is_free(Reader *reader, const JobSpec *jobs, int32_t job) {
    const Located *path = &jobs[job].path;
    for (int32_t i = 0; path->text && i < job; i++) {
        const char *earlier = jobs[i].path.text;
        if (earlier && (path_holds(earlier, path->text) || path_holds(path->text, earlier))) {
            reader_fail(reader, path, "job %d already saves to '%s'; each job needs a folder of its own", i,
                        earlier);
        }
    }
}

static void read_one_job(Reader *reader, const Node *node, JobSpec *job) {
    const Node *dataset = NULL;
    const char *arguments[ACTION_KIND_COUNT + 2] = {"concurrent"};
    for (int32_t i = 0; i < ACTION_KIND_COUNT; i++) {
        arguments[count_names(arguments)] = ACTIONS[i].required_key;
    }
    const int32_t action =
        read_leading_key(reader, node, "action", ACTION_NAMES, ACTION_KIND_COUNT, arguments, &dataset);
    if (action == NONE) {
        return;
    }
    const char *name = ACTIONS[action].name;
    const char *required = ACTIONS[action].required_key;
    allow_keys(reader, node, name, NAMES(name, "concurrent", required));
    if (required) {
        require_key(reader, node, name, required);
    }
    job->action = (Action)action;
    job->dataset = read_text(reader, dataset);
    job->n = read_integer(reader, node_get(node, "n"), 0, INT32_MAX, 0);
    job->with = read_expression(reader, node_get(node, "with"));
    job->path = read_save_path(reader, node_get(node, "path"));
    job->concurrent = read_bool(reader, node_get(node, "concurrent"), false);
}

void read_jobs(Reader *reader, const Node *jobs, PlanSpec *spec) {
    const Nodes items = read_items(reader, jobs);
    if (items.count < 1 || items.count > MAX_JOBS) {
        reader_fail(reader, &jobs->key, "there are %d jobs; a scenario has from 1 to the limit of %d",
                    items.count, MAX_JOBS);
        return;
    }
    JobSpec *specs = ARENA_NEW(reader->arena, JobSpec, items.count);
    for (int32_t i = 0; i < items.count && !reader->error; i++) {
        read_one_job(reader, items.nodes[i], &specs[i]);
        check_path_is_free(reader, specs, i);
    }
    specs[0].concurrent = false; // there is nothing before it
    spec->jobs = specs;
    spec->job_count = items.count;
}
