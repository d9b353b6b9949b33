#include "scenarios/runner/report/page/page.h"

#include "engine/base/files.h"
#include "engine/model/enum_table.h"
#include "scenarios/runner/report/page/run_data.h"
#include "scenarios/runner/report/violations.h"

static const unsigned char MARKUP[] = {
#include "assets/html.inc"
};
static const unsigned char STYLE[] = {
#include "assets/css.inc"
};
static const unsigned char SCRIPT[] = {
#include "assets/js.inc"
};

#define KIND_ROWS(ROW) \
    ROW(PAGE_RUN, "run") \
    ROW(PAGE_APPLICATION, "application") \
    ROW(PAGE_FOLDER, "folder") \
    ROW(PAGE_VERIFY, "verify")
static const char *const KIND_NAMES[] = {KIND_ROWS(ENUM_ROW)};
ASSERT_EVERY_CASE(KIND_NAMES, PageKind, KIND_ROWS(ENUM_CASE))

// Users' text is only ever in the data, where no "<" is left to end the element that holds it.
static void write_data(FILE *file, const char *id, const char *json) {
    fprintf(file, "<script id=\"%s\" type=\"application/json\">", id);
    for (const char *at = json; *at; at++) {
        if (*at == '<') {
            fputs("\\u003c", file);
        } else {
            putc_unlocked(*at, file);
        }
    }
    fputs("</script>\n", file);
}

static void page_to_json(GString *out, const Page *page) {
    g_autoptr(Json) json = json_new(out);
    json_open_object(json, NULL);
    json_string(json, "kind", KIND_NAMES[page->kind]);
    json_string(json, "name", page->name);
    if (page->trace) {
        run_data_to_json(json, "run", page->trace, page->judgement);
    }
    json_close_object(json);
}

bool page_write(const char *path, const Page *page, GError **error) {
    if (page->trace && page->trace->events.count > PAGE_MAX_EVENTS) {
        return fail_input(error, "--html: the run has %d events, and a page holds at most %d",
                          page->trace->events.count, PAGE_MAX_EVENTS);
    }
    g_autoptr(GString) data = g_string_new(NULL);
    page_to_json(data, page);
    FILE *file = fopen(path, "we");
    if (!file) {
        return fail_errno(error, "cannot create %s", path);
    }
    fprintf(file, "%s<style>\n%s</style>\n", MARKUP, STYLE);
    write_data(file, "report", page->report);
    write_data(file, "page", data->str);
    fprintf(file, "<script>\n\"use strict\";\n%s</script>\n", SCRIPT);
    return close_written_file(file, path, error);
}

bool page_write_trace(const char *path, const Trace *trace, const Judgement *judgement, GError **error) {
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(Json) json = json_new(report);
    verdict_of_trace_to_json(json, NULL, trace, judgement);
    return page_write(path, &(Page){PAGE_RUN, trace->header.name, report->str, trace, judgement}, error);
}
