#include "scenarios/runner/report/audit/folder.h"

#include <unistd.h>

// What only the whole folder shows goes in front of the members that were spooled.
bool application_to_json(GString *out, const FolderView *folder, int32_t rank, GError **error) {
    const ApplicationSummary *summary = folder->applications->pdata[rank];
    g_string_append_printf(out, "{\"rank\":%d,\"group\":%d,\"superseded\":%s,", rank + 1,
                           summary->group->number, summary->is_superseded ? "true" : "false");
    const size_t start = out->len;
    const ssize_t length = summary->json_length - 1;
    g_string_set_size(out, start + length);
    return pread(folder->spool, out->str + start, length, summary->json_offset + 1) == length ||
           fail_errno(error, "cannot read the report back from %s", g_get_tmp_dir());
}

static void write_notes(Json *json, const char *key, const FileNotes *notes) {
    json_open_array(json, key);
    for (int32_t i = 0; i < notes->count; i++) {
        json_open_object(json, NULL);
        json_string(json, "path", notes->items[i].path);
        json_string(json, "message", notes->items[i].message);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_group(Json *json, const JobGroup *group) {
    json_open_object(json, NULL);
    json_int(json, "group", group->number);
    if (group->name) {
        json_string(json, "name", group->name);
    }
    json_string(json, "file", group->file);
    json_int(json, "runs", group->runs);
    json_int(json, "wasteful_runs", group->wasteful_runs);
    json_string(json, "worst_log", group->worst->log);
    costs_to_json(json, &group->costs);
    json_close_object(json);
}

void folder_to_json(GString *out, const FolderView *folder, int32_t top) {
    static const VerdictKind KINDS[] = {VERDICT_PASS, VERDICT_FAIL, VERDICT_INCONCLUSIVE};
    g_autoptr(Json) json = json_new(out);
    json_open_object(json, NULL);
    json_string(json, "verdict", VERDICT_NAMES[folder->verdict]);
    json_string(json, "reason", folder->reason);
    json_int(json, "applications", (int32_t)folder->applications->len - folder->superseded);
    json_int(json, "logs", folder->applications->len);
    json_open_object(json, "verdicts");
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        json_int(json, VERDICT_NAMES[KINDS[i]], folder->verdicts[KINDS[i]]);
    }
    json_close_object(json);
    costs_to_json(json, &folder->costs);
    json_open_array(json, "groups");
    for (int32_t i = 0; i < MIN((int32_t)folder->groups->len, top); i++) {
        write_group(json, folder->groups->pdata[i]);
    }
    json_close_array(json);
    write_notes(json, "unreadable", &folder->unreadable);
    write_notes(json, "skipped", &folder->skipped);
    json_close_object(json);
    json_end_line(json);
}
