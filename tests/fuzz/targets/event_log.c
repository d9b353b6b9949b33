#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/spark/incident/episode.h"
#include "tests/fuzz/targets.h"

// Whatever scenario it writes has to load.
static void write_scenario(const AuditView *view, int32_t index) {
    const Incident *incident = &view->audit->incidents.items[index];
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (incident_is_fault(incident) && incident->executor != NONE &&
        audit_to_scenario(text, view, index, &error)) {
        scenario_free(scenario_parse(text->str, "written", ".", true, &error));
        g_assert_no_error(error);
    }
}

static void present(const Audit *audit, int32_t job, int32_t stage) {
    enum {
        MOST_SCENARIOS = 2
    };
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    AuditView view;
    if (!audit_view(audit, &(ViewOptions){.job = job, .stage = stage}, arena, &view, NULL)) {
        return;
    }
    audit_to_text(text, &view);
    audit_to_json(text, &view);
    for (int32_t i = 0; job == NONE && stage == NONE && i < MIN(view.incidents.count, MOST_SCENARIOS); i++) {
        write_scenario(&view, view.incidents.items[i]);
    }
}

bool fuzz_event_log(FuzzInput input, GError **error) {
    g_autofree char *path = input_save(input, "events");
    g_autoptr(Audit) audit = audit_read(path, input.size % 2, error);
    if (!audit || !setup_is_small(&audit->trace->header.setup)) {
        return audit != NULL;
    }
    const Trace *trace = audit->trace;
    for (int32_t i = 0; i < trace->events.count; i++) {
        g_autoptr(GError) invalid = NULL;
        event_validate(&trace->header.setup, &trace->events.items[i], &invalid);
        g_assert_no_error(invalid);
    }
    present(audit, NONE, NONE);
    present(audit, 0, NONE);
    present(audit, NONE, 1);
    g_assert(page_write_trace("/dev/null", trace, audit->judgement, NULL));
    return true;
}
