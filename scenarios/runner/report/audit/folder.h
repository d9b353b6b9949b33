// Many applications as one report. Of each, only a summary stays in memory; its JSON waits in a temporary
// file.
#pragma once

#include "scenarios/runner/report/audit/view.h"

#include <pthread.h>

typedef struct {
    const char *log;
    const char *name; // NULL unless names were asked for
    VerdictKind verdict;
    const char *reason;
    int64_t task_ms, wasted_ms;
    Waste largest_waste;
    struct JobGroup *group;
    uint64_t application; // the same for the attempts of one
    int32_t attempt;      // or NONE
    bool is_superseded;   // by a later attempt
    int64_t json_offset, json_length;
} ApplicationSummary;

// The runs of one recurring job.
typedef struct JobGroup {
    const char *name; // as for an application
    const char *file; // the user's source file that starts it, or NULL
    Costs costs;
    // The rest is known once the folder is ranked.
    int32_t number; // from 1, the most wasteful first
    int32_t runs, wasteful_runs;
    const ApplicationSummary *worst;
} JobGroup;

typedef struct {
    const char *path, *message;
} FileNote;
typedef ARENA_LIST(FileNote) FileNotes;

typedef struct {
    Arena *arena;
    pthread_mutex_t lock;
    int spool; // or NONE, if no JSON is wanted
    int64_t spool_length;
    GError *spool_error;
    GHashTable *groups_by_key;
    GPtrArray *applications; // ApplicationSummary; the most wasteful first, once ranked
    GPtrArray *groups;       // JobGroup; likewise
    FileNotes unreadable;    // logs
    FileNotes skipped;       // files that are no logs, or not yet
    Costs costs;
    int32_t verdicts[VERDICT_KIND_COUNT]; // how many logs have each
    bool has_jobs;
    // Once it is ranked:
    int32_t superseded;
    VerdictKind verdict; // VERDICT_ERROR if none failed and a log could not be read
    const char *reason;
} FolderView;

FolderView *folder_view_new(bool keeps_json, GError **error);
void folder_view_free(FolderView *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderView, folder_view_free)

// Any thread may call these.
void folder_add(FolderView *folder, const AuditView *view);
void folder_note(FolderView *folder, FileNotes *notes, const char *path, const char *message);

// After the last of them.
bool folder_rank(FolderView *folder, GError **error);

// `top` is how many applications and groups to list.
void folder_to_text(GString *out, const FolderView *folder, int32_t top);
void folder_to_json(GString *out, const FolderView *folder, int32_t top); // the totals, as one line
bool application_to_json(GString *out, const FolderView *folder, int32_t rank, GError **error); // from 0
void folder_to_junit(JunitReport *report, const FolderView *folder);
