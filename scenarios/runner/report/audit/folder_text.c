#include "scenarios/runner/report/audit/folder.h"

#include "engine/base/text.h"

enum {
    MAX_NOTES_SHOWN = 10
};

static void append_heading(GString *out, const FolderView *folder) {
    const int32_t applications = (int32_t)folder->applications->len - folder->superseded;
    g_string_append_printf(out, "%d application%s", applications, plural(applications));
    if (folder->superseded > 0) {
        g_string_append_printf(out, ", and %d earlier attempt%s", folder->superseded,
                               plural(folder->superseded));
    }
    g_string_append_printf(out, "; %.2f s of task time\n", seconds(folder->costs.task_ms));
    waste_to_text(out, &folder->costs);
}

static void append_rest(GString *out, int32_t count, int32_t shown) {
    if (count > shown) {
        g_string_append_printf(out, "   and %d more\n", count - shown);
    }
}

static void append_log(GString *out, const ApplicationSummary *summary) {
    g_string_append(out, summary->log);
    if (summary->name) {
        g_string_append_printf(out, " (%s)", summary->name);
    }
}

static void append_ranking(GString *out, const FolderView *folder, int32_t top) {
    const int32_t count = (int32_t)folder->applications->len;
    if (count > 0) {
        g_string_append_printf(out, "\n%4s %11s %6s  %-23s %5s  %s\n", "rank", "wasted", "share", "mostly",
                               "group", "log");
    }
    for (int32_t i = 0; i < MIN(count, top); i++) {
        const ApplicationSummary *summary = folder->applications->pdata[i];
        g_string_append_printf(out, "%4d %9.2f s %5.1f%%  %-23s %5d  ", i + 1, seconds(summary->wasted_ms),
                               percent(summary->wasted_ms, summary->task_ms),
                               summary->largest_waste != WASTE_NONE ? WASTE_PHRASES[summary->largest_waste]
                                                                    : "-",
                               summary->group->number);
        append_log(out, summary);
        g_string_append_c(out, '\n');
    }
    append_rest(out, count, top);
}

static void append_group(GString *out, const JobGroup *group) {
    g_string_append_printf(out, "   group %d", group->number);
    if (group->name || group->file) {
        g_string_append_printf(out, " (%s)", group->name ? group->name : group->file);
    }
    g_string_append_printf(out, ": %d runs, %d with waste; wasted %.2f s (%.1f%%)", group->runs,
                           group->wasteful_runs, seconds(group->costs.wasted_ms),
                           percent(group->costs.wasted_ms, group->costs.task_ms));
    Remedy order[REMEDY_COUNT];
    if (rank_remedies(group->costs.savings, order) > 0) {
        g_string_append_printf(out, "; try %s", REMEDIES[order[0]].setting);
    }
    g_string_append_c(out, '\n');
}

static void append_groups(GString *out, const FolderView *folder, int32_t top) {
    int32_t count = 0;
    for (guint i = 0; i < folder->groups->len; i++) {
        const JobGroup *group = folder->groups->pdata[i];
        if (group->runs > 1 && ++count <= top) {
            g_string_append(out, count == 1 ? "\nrecurring jobs:\n" : "");
            append_group(out, group);
        }
    }
    append_rest(out, count, top);
}

static void append_verdicts(GString *out, const FolderView *folder, VerdictKind verdict, const char *heading,
                            int32_t most) {
    int32_t count = 0;
    for (guint i = 0; i < folder->applications->len; i++) {
        const ApplicationSummary *summary = folder->applications->pdata[i];
        if (summary->verdict == verdict && ++count <= most) {
            g_string_append_printf(out, "%s   ", count == 1 ? heading : "");
            append_log(out, summary);
            g_string_append_printf(out, ": %s\n", summary->reason);
        }
    }
    append_rest(out, count, most);
}

static void append_skipped(GString *out, const FileNotes *notes) {
    g_string_append(out, notes->count > 0 ? "\nskipped:\n" : "");
    for (int32_t i = 0; i < MIN(notes->count, MAX_NOTES_SHOWN); i++) {
        g_string_append_printf(out, "   %s: %s\n", notes->items[i].path, notes->items[i].message);
    }
    append_rest(out, notes->count, MAX_NOTES_SHOWN);
}

void folder_to_text(GString *out, const FolderView *folder, int32_t top) {
    append_heading(out, folder);
    append_ranking(out, folder, top);
    append_groups(out, folder, top);
    advice_to_text(out, &folder->costs);
    append_skipped(out, &folder->skipped);
    append_verdicts(out, folder, VERDICT_INCONCLUSIVE, "\nnot judged in full:\n", MAX_NOTES_SHOWN);
    for (int32_t i = 0; i < folder->unreadable.count; i++) {
        g_string_append_printf(out, "%s   %s\n", i == 0 ? "\nnot read:\n" : "",
                               folder->unreadable.items[i].message);
    }
    append_verdicts(out, folder, VERDICT_FAIL, "\nfailed:\n", INT32_MAX);
    g_string_append_printf(out, "\n%s: %s\n",
                           folder->verdict == VERDICT_FAIL ? "FAIL" : VERDICT_NAMES[folder->verdict],
                           folder->reason);
}
