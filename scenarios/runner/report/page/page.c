#include "scenarios/runner/report/page/page.h"

#include "engine/base/files.h"
#include "scenarios/runner/report/page/page_data.h"

static const unsigned char MARKUP[] = {
#include "assets/page.html.inc"
};
static const unsigned char STYLE[] = {
#include "assets/page.css.inc"
};
static const unsigned char SCRIPT[] = {
#include "assets/page.js.inc"
};

// Users' text is only ever in the data, where no "<" is left to end the element that holds it.
static void write_data(FILE *file, const char *json) {
    for (const char *at = json; *at; at++) {
        if (*at == '<') {
            fputs("\\u003c", file);
        } else {
            putc_unlocked(*at, file);
        }
    }
}

bool page_write(const char *path, const TraceHeader *header, const EventList *events,
                const Judgement *judgement, GError **error) {
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(Json) json = json_new(data);
    page_data_to_json(json, header, events, judgement);
    FILE *file = fopen(path, "we");
    if (!file) {
        return fail_errno(error, "cannot create %s", path);
    }
    fprintf(file, "%s<style>\n%s</style>\n<script id=\"run\" type=\"application/json\">", MARKUP, STYLE);
    write_data(file, data->str);
    fprintf(file, "</script>\n<script>\n%s</script>\n", SCRIPT);
    return close_written_file(file, path, error);
}
