#include "scenarios/runner/load/document.h"
#include "scenarios/runner/report/plan/outline.h"
#include "tests/fuzz/targets.h"

#include <string.h>

static bool has_slash(const Node *node) {
    bool found = node->place.text && strchr(node->place.text, '/');
    for (int32_t i = 0; !found && i < node->children.count; i++) {
        found = has_slash(node->children.items[i]);
    }
    return found;
}

static void print_plan(const Scenario *scenario) {
    g_autoptr(Arena) arena = arena_new();
    const Outline outline = outline_new(arena, scenario->plan);
    FILE *nowhere = fopen("/dev/null", "we");
    outline_print_text(&outline, scenario->name, nowhere);
    outline_print_json(&outline, scenario->name, nowhere);
    outline_print_dot(&outline, scenario->name, nowhere);
    fclose(nowhere);
}

// A trace carries the scenario as this text, and `replay` loads it from there.
static void check_text_loads(const Scenario *scenario) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) again = scenario_parse(scenario->text, "text", scenario->folder, false, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(again->text, ==, scenario->text);
}

static void use(const Scenario *scenario) {
    check_text_loads(scenario);
    g_autoptr(GError) error = NULL;
    setup_validate(&scenario->setup, &error);
    g_assert_no_error(error);
    print_plan(scenario);
    if (setup_is_small(&scenario->setup)) {
        g_autoptr(Trace) trace = trace_new(&(TraceHeader){0});
        simulate(scenario, scheduler_new(&scenario->setup, trace->arena), trace, &error);
        g_assert_no_error(error);
        oracle_judge(&trace->header, &trace->events, trace->arena);
    }
}

bool fuzz_scenario(FuzzInput input, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    const Node *root = document_parse(input.bytes, input.size, "scenario.yaml", arena, error);
    if (!root) {
        return false;
    }
    // With no slash, no include or input can lie beyond the folder above.
    if (has_slash(root)) {
        g_autofree char *text = g_strndup(input.bytes, input.size);
        g_autoptr(Scenario) confined = scenario_parse(text, "scenario.yaml", input.folder, true, error);
        return confined != NULL;
    }
    g_autofree char *path = input_save(input, "scenario.yaml");
    g_autoptr(GPtrArray) scenarios = scenarios_load(path, NULL, error);
    if (scenarios) {
        use(scenarios->pdata[scenarios->len - 1]);
    }
    return scenarios != NULL;
}
