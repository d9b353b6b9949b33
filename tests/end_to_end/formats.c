// Files that users stored with earlier releases still open whole.
#include "engine/trace/trace.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static void open_stored_files(const Sandbox *sandbox, int format) {
    g_autofree char *scenario = g_strdup_printf(SOURCE_DIR "/tests/data/formats/%d/scenario.yaml", format);
    g_autofree char *binary = g_strdup_printf(SOURCE_DIR "/tests/data/formats/%d/run.trace", format);
    g_autofree char *lines = g_strdup_printf(SOURCE_DIR "/tests/data/formats/%d/run.jsonl", format);
    Ran ran = RESTAGE(sandbox, "run", scenario);
    assert_status(ran, 0);

    g_autoptr(Trace) packed = trace_read(binary, NULL);
    g_autoptr(Trace) written = trace_read(lines, NULL);
    cr_assert(packed && written && !packed->cut_short && packed->events.count == written->events.count);
    for (int32_t i = 0; i < packed->events.count; i++) {
        cr_assert(event_equal(&packed->events.items[i], &written->events.items[i]), "event %d", i);
    }
    const char *const traces[] = {binary, lines};
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++) {
        ran = RESTAGE(sandbox, "check", traces[i]);
        assert_status(ran, 0);
        assert_contains(ran.out, "14 held");
        ran = RESTAGE(sandbox, "replay", traces[i]);
        assert_status(ran, 0);
    }
}

Test(formats, every_released_format_opens) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (int format = 1; format <= TRACE_FORMAT; format++) {
        open_stored_files(sandbox, format);
    }
}
