#include "scenarios/runner/report/audit/folder.h"

#include "engine/base/compare.h"
#include "engine/base/text.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

FolderView *folder_view_new(bool keeps_json, GError **error) {
    const int spool = keeps_json ? open_nameless_file(error) : NONE;
    if (keeps_json && spool < 0) {
        return NULL;
    }
    FolderView *folder = g_new(FolderView, 1);
    *folder = (FolderView){.arena = arena_new(),
                           .spool = spool,
                           .groups_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .applications = g_ptr_array_new(),
                           .groups = g_ptr_array_new()};
    pthread_mutex_init(&folder->lock, NULL);
    return folder;
}

void folder_view_free(FolderView *folder) {
    if (folder->spool != NONE) {
        close(folder->spool);
    }
    g_clear_error(&folder->spool_error);
    pthread_mutex_destroy(&folder->lock);
    g_hash_table_unref(folder->groups_by_key);
    g_ptr_array_unref(folder->applications);
    g_ptr_array_unref(folder->groups);
    arena_free(folder->arena);
    g_free(folder);
}

// Dates, counters and ids differ from run to run, so each becomes "#": "etl-2030-01-02" and "etl-9f3c2a7e"
// are both "etl-#". A short number that is joined to a word, as in "s3" or "step2", is part of the job's
// name.
static char *name_of_job(const char *name) {
    GString *job = g_string_new(NULL);
    while (*name) {
        const size_t word = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
        const size_t letters = MIN(strcspn(name, G_CSET_DIGITS), word);
        const bool is_id =
            letters < word && (letters == 0 || (word >= 4 && strspn(name, G_CSET_DIGITS "abcdef") >= word));
        const bool is_hex_of_uuid =
            word == 4 && strspn(name, "abcdef") >= word && g_str_has_suffix(job->str, "#-");
        if (is_id || is_hex_of_uuid || strspn(name + letters, G_CSET_DIGITS) >= 4) {
            g_string_append_len(job, name, is_id || is_hex_of_uuid ? 0 : (gssize)letters);
            const bool goes_on =
                job->len >= 2 && job->str[job->len - 2] == '#' && !g_ascii_isalnum(job->str[job->len - 1]);
            goes_on ? g_string_truncate(job, job->len - 1) : g_string_append_c(job, '#');
        } else {
            g_string_append_len(job, name, (gssize)MAX(word, 1));
        }
        name += MAX(word, 1);
    }
    return g_string_free(job, false);
}

static const LogStage *first_users_stage(const SparkLog *log) {
    for (int32_t i = 0; i < log->jobs.count; i++) {
        const int32_t stage = log->jobs.items[i].final_stage;
        if (stage != NONE && log->stages.items[stage].call_site) {
            return &log->stages.items[stage];
        }
    }
    return NULL;
}

// Runs of one job have one name and start in one file. Shells all have the same name, and differ in their
// work.
static JobGroup *group_of(FolderView *folder, const AuditView *view) {
    static const char *const SHELLS[] = {
        "", "Spark shell", "PySparkShell", "pyspark-shell", "Databricks Shell", NULL};
    const SparkLog *log = view->audit->log;
    const LogStage *stage = first_users_stage(log);
    const char *line = stage ? stage_source_line(stage) : "";
    g_autofree char *file = g_strndup(line, strcspn(line, ":"));
    g_autofree char *name = name_of_job(log->application.name);
    const LogStage *work = stage || log->stages.count == 0 ? stage : log->stages.items;
    char *key =
        g_strjoin("\n", name, file,
                  work && g_strv_contains(SHELLS, name) ? stage_title(view->arena, work) : NULL, NULL);
    JobGroup *group = g_hash_table_lookup(folder->groups_by_key, key);
    if (!group) {
        group = ARENA_NEW(folder->arena, JobGroup, 1);
        group->name = view->options.names ? arena_strdup(folder->arena, name) : NULL;
        group->file = stage ? arena_strdup(folder->arena, file) : NULL;
        g_ptr_array_add(folder->groups, group);
    }
    g_hash_table_insert(folder->groups_by_key, key, group);
    return group;
}

static void spool_json(FolderView *folder, const GString *json) {
    for (size_t done = 0; done < json->len && !folder->spool_error;) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(folder->spool, json->str + done, json->len - done));
        if (written < 0) {
            fail_errno(&folder->spool_error, "cannot keep the report in %s", g_get_tmp_dir());
        }
        done += MAX(written, 0);
    }
    folder->spool_length += (int64_t)json->len;
}

void folder_add(FolderView *folder, const AuditView *view) {
    const LogApplication *application = &view->audit->log->application;
    g_autoptr(GString) json = g_string_new(NULL);
    if (folder->spool != NONE) {
        audit_to_json(json, view);
    }
    pthread_mutex_lock(&folder->lock);
    const ApplicationSummary summary = {
        .log = arena_strdup(folder->arena, view->options.log),
        .name = view->options.names ? arena_strdup(folder->arena, application->name) : NULL,
        .verdict = view->verdict,
        .reason = view->verdict != VERDICT_PASS ? arena_strdup(folder->arena, verdict_reason(view)) : NULL,
        .task_ms = view->costs.task_ms,
        .wasted_ms = view->costs.wasted_ms,
        .largest_waste = largest_waste(&view->costs),
        .group = group_of(folder, view),
        .application = XXH64(application->id, strlen(application->id), 0),
        .attempt = *application->id ? application->attempt : NONE,
        .json_offset = folder->spool_length,
        .json_length = (int64_t)json->len};
    g_ptr_array_add(folder->applications, arena_copy(folder->arena, &summary, sizeof summary));
    spool_json(folder, json);
    costs_add(&folder->costs, &view->costs);
    costs_add(&summary.group->costs, &view->costs);
    folder->verdicts[view->verdict]++;
    folder->has_jobs |= view->audit->log->jobs.count > 0;
    pthread_mutex_unlock(&folder->lock);
}

void folder_note(FolderView *folder, FileNotes *notes, const char *path, const char *message) {
    pthread_mutex_lock(&folder->lock);
    *ARENA_PUSH(folder->arena, *notes) =
        (FileNote){arena_strdup(folder->arena, path), arena_strdup(folder->arena, message)};
    pthread_mutex_unlock(&folder->lock);
}

static int compare_attempts(const void *left, const void *right) {
    const ApplicationSummary *a = *(ApplicationSummary *const *)left;
    const ApplicationSummary *b = *(ApplicationSummary *const *)right;
    return a->application != b->application ? COMPARE(a->application, b->application)
                                            : COMPARE(b->attempt, a->attempt);
}

static void find_superseded(FolderView *folder) {
    g_ptr_array_sort(folder->applications, compare_attempts);
    const ApplicationSummary *latest = NULL;
    for (guint i = 0; i < folder->applications->len; i++) {
        ApplicationSummary *summary = folder->applications->pdata[i];
        latest = latest && latest->application == summary->application ? latest : summary;
        summary->is_superseded = summary->attempt != NONE && summary->attempt < latest->attempt;
        folder->superseded += summary->is_superseded;
    }
}

// Ties are broken by path, so that the order does not depend on which thread finished first.
static int compare_applications(const void *left, const void *right) {
    const ApplicationSummary *a = *(ApplicationSummary *const *)left;
    const ApplicationSummary *b = *(ApplicationSummary *const *)right;
    return a->wasted_ms != b->wasted_ms ? COMPARE(b->wasted_ms, a->wasted_ms) : strverscmp(a->log, b->log);
}

static int compare_groups(const void *left, const void *right) {
    const JobGroup *a = *(JobGroup *const *)left;
    const JobGroup *b = *(JobGroup *const *)right;
    return a->costs.wasted_ms != b->costs.wasted_ms
               ? COMPARE(b->costs.wasted_ms, a->costs.wasted_ms)
               : compare_applications((const void *)&a->worst, (const void *)&b->worst);
}

static int compare_notes(const void *left, const void *right) {
    return strverscmp(((const FileNote *)left)->path, ((const FileNote *)right)->path);
}

static void sort_notes(FileNotes *notes) {
    if (notes->count > 0) {
        qsort(notes->items, notes->count, sizeof *notes->items, compare_notes);
    }
}

static void decide_folder(FolderView *folder) {
    const int32_t failed = folder->verdicts[VERDICT_FAIL];
    const int32_t undecided = folder->verdicts[VERDICT_INCONCLUSIVE];
    const int32_t logs = (int32_t)folder->applications->len + folder->unreadable.count;
    const struct {
        VerdictKind verdict;
        int32_t count;
        const char *what;
    } outcomes[] = {{VERDICT_FAIL, failed, "failed the audit"},
                    {VERDICT_ERROR, folder->unreadable.count, "could not be read"},
                    {VERDICT_INCONCLUSIVE, undecided, "could not be judged in full"}};
    g_autoptr(GString) reason = g_string_new(NULL);
    folder->verdict = logs > 0 ? VERDICT_PASS : VERDICT_ERROR;
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        if (outcomes[i].count > 0 && reason->len == 0) {
            folder->verdict = outcomes[i].verdict;
            g_string_printf(reason, "%d of %d log%s %s", outcomes[i].count, logs, plural(logs),
                            outcomes[i].what);
        } else if (outcomes[i].count > 0) {
            g_string_append_printf(reason, "; %d %s", outcomes[i].count, outcomes[i].what);
        }
    }
    const char *otherwise =
        logs > 0 ? "every rerun has a cause, and no rule is broken" : "no event log was found";
    folder->reason = reason->len > 0 ? arena_strdup(folder->arena, reason->str) : otherwise;
}

bool folder_rank(FolderView *folder, GError **error) {
    if (folder->spool_error) {
        g_propagate_error(error, g_steal_pointer(&folder->spool_error));
        return false;
    }
    find_superseded(folder);
    g_ptr_array_sort(folder->applications, compare_applications);
    for (guint i = 0; i < folder->applications->len; i++) {
        const ApplicationSummary *summary = folder->applications->pdata[i];
        JobGroup *group = summary->group;
        group->worst = group->worst ? group->worst : summary;
        group->runs += !summary->is_superseded;
        group->wasteful_runs += !summary->is_superseded && summary->largest_waste != WASTE_NONE;
    }
    g_ptr_array_sort(folder->groups, compare_groups);
    for (guint i = 0; i < folder->groups->len; i++) {
        ((JobGroup *)folder->groups->pdata[i])->number = (int32_t)i + 1;
    }
    sort_notes(&folder->unreadable);
    sort_notes(&folder->skipped);
    decide_folder(folder);
    return true;
}
