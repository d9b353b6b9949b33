#include "engine/base/random.h"
#include "tests/unit/load/loading.h"

// Every fault and moment, with every key, as they are written out.
static const char *const FAULTS[] = {
    "{kill_task: {stage: pairs, partitions: [1, 3], attempt: 2, point: {record: 7}, times: always}}",
    "{kill_task: {stage: job0, point: after_commit}, at: {stage_start: pairs, nth: 2}, optional: true}",
    "{hold_task: {stage: pairs, point: before_commit, times: 2}, until: never}",
    "{disk_full: {stage: pairs, times: 3}, at: {stage_done: pairs}}",
    "{force_spill: {stage: pairs, every: 10}, at: {task_start: {stage: job0, partition: 3, attempt: 1}}}",
    "{skip_combine: {stage: pairs}, at: {task_at: {stage: pairs, partition: 0, point: after_fetch}}}",
    "{drop_fetch: {stage: pairs, partitions: [7], reducers: [0, 3], times: 4}, at: {task_done: pairs}}",
    "{corrupt_fetch: {stage: pairs}, at: {task_failed: {executor: 1}}}",
    "{truncate_fetch: {stage: pairs}, at: {fetch_failed: job0}}",
    "{hold_fetch: {stage: pairs}, at: {job_done: 0}, until: {timer: {}, nth: 3}}",
    "{hold: {message: report, stage: pairs, partitions: [2]}, until: {executor_lost: 1}}",
    "{duplicate: {message: executor_lost, executor: 0}, until: {report: {stage: job0, partition: 1}}}",
    "{delete_output: {stage: pairs, file: index}, at: {commit_request: job0}}",
    "{corrupt_output: {stage: pairs, attempt: 0, file: data}, at: {commit_reply: {}}}",
    "{truncate_output: {stage: pairs}, at: {launch_failed: {executor: 0}}}",
    "{evict_cache: {dataset: ids, partitions: [5]}, at: {executor_added: 1}}",
    "{kill_executor: 1, at: {executor_silent: 0}}",
    "{kill_host: {host: 1, restart: false}, at: {check_reply: pairs}, until: {stage_done: job0}}",
    "{pause_executor: 0, at: {task_at: {stage: pairs, point: {record: 2}}}}",
    "{speculate: {stage: job0, partitions: [0], executor: 1}, at: {stage_start: job0}}",
    "{kill_task: {executor: 1, times: always}, at: {executor_leaving: 0}}",
    "{drop_fetch: {stage: pairs, host: 1}, at: {output_moved: {stage: pairs, partition: 2, executor: 0}}}",
    "{isolate: {executor: 1, from: driver}, at: {block_moved: 0}, until: never}",
    "{decommission: {executor: 0, migrate: false}, at: {job_done: 0}, until: {output_moved: pairs, nth: 2}}",
    "{cancel_job: 0, at: {stage_done: {}}}",
};

static void expect_written_as(const char *given, const char *written) {
    g_autofree char *text = g_strdup_printf("%sfaults: [%s]\n", JOB, given);
    g_autoptr(Scenario) scenario = parsed(text);
    g_autoptr(GString) out = g_string_new(NULL);
    node_write(out, fault_to_node(scenario->arena, &scenario->faults[0], &scenario->setup.graph));
    cr_expect_str_eq(out->str, written, "%s came out as %s", given, out->str);
}

static int32_t find_by_length(void *context, const Located *name, GError **error) {
    if (strcmp(name->text, context) == 0) {
        located_fail(error, name, "not that one");
        return NONE;
    }
    return (int32_t)strlen(name->text);
}

Test(load, faults_are_read_and_written_back) {
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++) {
        expect_written_as(FAULTS[i], FAULTS[i]);
    }
    expect_written_as("{hold_task: {stage: pairs->counts, partition: 3, until: [never]}, times: 2}",
                      "{hold_task: {stage: pairs, partitions: [3], times: 2}, until: never}");
    expect_written_as(
        "{kill_executor: {executor: 1}, at: {task_done: {stage: pairs, partitions: [2], nth: 2}}}",
        "{kill_executor: 1, at: {task_done: {stage: pairs, partition: 2}, nth: 2}}");

    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Arena) arena = arena_new();
    const char *path = sandbox_write(sandbox, "f.yaml",
                                     "faults:\n"
                                     "- kill_task: {stage: 12, partitions: [900, 4], point: {record: 9}}\n"
                                     "- {kill_executor: 70, restart: false, at: {report: last, nth: 5}}\n");
    FaultList faults;
    cr_assert(faults_load(path, find_by_length, "", arena, &faults, &(bool){0}, NULL));
    cr_assert_eq(faults.count, 2);
    const Fault *kill = &faults.items[0];
    cr_expect(kill->stage == 2 && kill->partitions.items[1] == 900 && kill->point == POINT_RECORD &&
              kill->record == 9);
    cr_expect(kill->times == 1 && kill->attempt == NONE && kill->at.kind == MOMENT_NONE);
    cr_expect(g_str_has_suffix(kill->place, "f.yaml:2:3"));
    const Fault *loss = &faults.items[1];
    cr_expect(loss->executor == 70 && !loss->restart && loss->at.kind == MOMENT_MESSAGE && loss->at.nth == 5);
    cr_expect(loss->at.message == MESSAGE_REPORT && loss->at.task.stage == 4 &&
              loss->at.task.partition == NONE);
    g_autoptr(GError) error = NULL;
    cr_expect_not(faults_load(path, find_by_length, "last", arena, &faults, &(bool){0}, &error));
    expect_mistake(error, "f.yaml:3:52: not that one");
}

static const char *awkward_text(Arena *arena, Random *random) {
    static const char *const PIECES[] = {
        "a",  "1",  "-",  " ",    "#",    ":",        ",",      "[",      "}",      "'",         "\"",
        "\\", "\n", "\t", "\x1b", "\x7f", "~",        ".",      "*",      "&",      "!",         "|",
        ">",  "<<", "?",  "%",    "@",    "=",        "(",      "null",   "true",   "e5",        "${p}",
        "$",  "{",  "é",  "語",   "---",  "\xc2\x85", "\u2028", "\ufeff", "\u00a0", "\U0001f525"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int32_t count = random_below(random, 4); count > 0; count--) {
        g_string_append(text, PIECES[random_below(random, G_N_ELEMENTS(PIECES))]);
    }
    return arena_strdup(arena, text->str);
}

static Node *random_tree(Arena *arena, Random *random, int32_t depth) {
    const int32_t kind = random_below(random, depth ? 4 : 2);
    if (kind < 2) {
        return kind ? node_new_string(arena, awkward_text(arena, random))
                    : node_new_integer(arena, random_below(random, 20) - 10);
    }
    Node *node = kind == 2 ? node_new_list(arena) : node_new_map(arena);
    for (int32_t count = random_below(random, 5); count > 0; count--) {
        Node *child = random_tree(arena, random, depth - 1);
        kind == 2 ? node_append(arena, node, child)
                  : node_set(arena, node, awkward_text(arena, random), child);
    }
    return node;
}

static bool same_tree(const Node *a, const Node *b) {
    if (a->kind != b->kind || a->children.count != b->children.count ||
        g_strcmp0(a->place.text, b->place.text) != 0 || g_strcmp0(a->key.text, b->key.text) != 0) {
        return false;
    }
    for (int32_t i = 0; i < a->children.count; i++) {
        if (!same_tree(a->children.items[i], b->children.items[i])) {
            return false;
        }
    }
    Value first;
    Value second;
    return a->kind != NODE_SCALAR ||
           (node_scalar_value(a, &first) && node_scalar_value(b, &second) && first.kind == second.kind);
}

Test(load, any_tree_is_written_so_that_it_parses_back) {
    g_autoptr(Arena) arena = arena_new();
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        arena_reset(arena);
        const Node *tree = random_tree(arena, &random, 4);
        g_autoptr(GString) text = g_string_new(NULL);
        document_write(text, tree);
        g_autoptr(GError) error = NULL;
        const Node *back = document_parse(text->str, text->len, "tree", arena, &error);
        if (!back || !same_tree(tree, back)) {
            cr_assert_fail("%s in:\n%s", error ? error->message : "a difference", text->str);
        }
    }
}
