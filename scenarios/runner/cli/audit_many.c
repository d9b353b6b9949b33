// Audits many logs at once. Each thread takes a source from the queue: a log is audited and added to the
// folder's view, and an archive's logs go to the front of the queue, so that few archives are open at a time.
// A stray is noted, and so is a log that cannot be read; neither stops the rest. The thread that finishes the
// last source tells them all to end. If no thread can be started, the calling one does all the work.
#include "engine/base/text.h"
#include "scenarios/runner/cli/auditing.h"
#include "scenarios/runner/cli/options.h"
#include "scenarios/runner/report/audit/folder.h"
#include "scenarios/runner/report/page/page.h"
#include "scenarios/runner/run/progress_line.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_THREADS = 256,
    TOP_IN_TEXT = 20,
    PROGRESS_INTERVAL_US = 100 * 1000,
};

typedef struct {
    const AuditRequest *request;
    ViewOptions options;
    FolderView *folder;
    GAsyncQueue *queue; // of sources; the batch itself stands for the end
    atomic_int found, done;
    bool shows_progress;
    atomic_int_fast64_t progress_due_us;
} Batch;

static void enqueue(Batch *batch, GPtrArray *sources) {
    batch->found += (int)sources->len;
    while (sources->len > 0) {
        g_async_queue_push_front(batch->queue, g_ptr_array_steal_index(sources, sources->len - 1));
    }
}

static void audit_one(Batch *batch, const LogSource *source, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Audit) audit =
        audit_source(source, (LogOptions){.redact = batch->request->redact, .one_thread = true}, &error);
    g_autoptr(Arena) arena = arena_new();
    ViewOptions options = batch->options;
    options.log = path;
    AuditView view;
    if (audit && audit_view(audit, &options, arena, &view, &error)) {
        folder_add(batch->folder, &view);
    } else {
        folder_note(batch->folder, &batch->folder->unreadable, path,
                    batch->request->redact ? ARENA_JOIN(arena, "cannot read ", path) : error->message);
    }
}

static void take_source(Batch *batch, const LogSource *source) {
    const char *path = shown_path(batch->request, source->path);
    switch (log_source_kind(source)) {
    case SOURCE_IS_LOG:
        audit_one(batch, source, path);
        break;
    case SOURCE_IS_ARCHIVE: {
        g_autoptr(GPtrArray) held = log_sources_unpack(source);
        enqueue(batch, held);
        break;
    }
    case SOURCE_IS_STRAY:
        folder_note(batch->folder, &batch->folder->skipped, path, "not an event log");
        break;
    case SOURCE_IS_UNSTARTED:
        folder_note(batch->folder, &batch->folder->skipped, path, "in progress, with no event yet");
        break;
    }
}

static void show_progress(Batch *batch) {
    const int64_t now = g_get_monotonic_time();
    int_fast64_t due = batch->progress_due_us;
    if (batch->shows_progress && now >= due &&
        atomic_compare_exchange_strong(&batch->progress_due_us, &due, now + PROGRESS_INTERVAL_US)) {
        g_autofree char *line = g_strdup_printf("read %d of %d logs", batch->done, batch->found);
        progress_line_show(STDERR_FILENO, line);
    }
}

static void *work(void *context) {
    Batch *batch = context;
    for (void *item; (item = g_async_queue_pop(batch->queue)) != batch;) {
        show_progress(batch);
        take_source(batch, item);
        log_source_free(item);
        // An archive's logs are counted as found before it is counted as done.
        const int done = ++batch->done;
        if (done == batch->found) {
            break;
        }
    }
    g_async_queue_push(batch->queue, batch);
    return NULL;
}

static void run_batch(Batch *batch, GPtrArray *sources, int32_t thread_count) {
    g_autoptr(GAsyncQueue) queue = g_async_queue_new();
    batch->queue = queue;
    enqueue(batch, sources);
    GThread *threads[MAX_THREADS];
    int32_t started = 0;
    while (started < thread_count - 1 && (threads[started] = g_thread_try_new("audit", work, batch, NULL))) {
        started++;
    }
    work(batch);
    while (started > 0) {
        g_thread_join(threads[--started]);
    }
    if (batch->shows_progress) {
        progress_line_clear(STDERR_FILENO);
    }
    batch->queue = NULL;
}

static int32_t listed_count(const FolderView *folder, int32_t top) {
    return MIN((int32_t)folder->applications->len, top);
}

static bool write_page(const FolderView *folder, const char *title, int32_t top, const char *path,
                       GError **error) {
    g_autoptr(GString) report = g_string_new(NULL);
    folder_to_json(report, folder, top);
    for (int32_t rank = 0; rank < listed_count(folder, top); rank++) {
        if (!application_to_json(report, folder, rank, error)) {
            return false;
        }
    }
    return page_write(path, &(Page){.kind = PAGE_FOLDER, .name = title, .report = report->str}, error);
}

static bool write_junit(const FolderView *folder, const char *path, GError **error) {
    g_auto(JunitReport) report = {0};
    folder_to_junit(&report, folder);
    return junit_write(&report, path, error);
}

static bool print_folder(const FolderView *folder, const AuditRequest *request, int32_t top, GError **error) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (!request->json) {
        folder_to_text(out, folder, request->top ? top : TOP_IN_TEXT);
        print_text(stdout, "%s", out->str);
    } else if (request->summary) {
        folder_to_json(out, folder, top);
        fputs(out->str, stdout);
    }
    for (int32_t rank = 0; request->json && !request->summary && rank < listed_count(folder, top); rank++) {
        if (!application_to_json(g_string_truncate(out, 0), folder, rank, error)) {
            return false;
        }
        fputs(out->str, stdout);
    }
    fflush(stdout);
    for (int32_t i = 0; request->json && i < folder->skipped.count; i++) {
        print_text(stderr, "restage: skipped %s: %s\n", folder->skipped.items[i].path,
                   folder->skipped.items[i].message);
    }
    // As for any bad input, unless its reader has just seen it.
    for (int32_t i = 0; (request->json || !isatty(STDOUT_FILENO)) && i < folder->unreadable.count; i++) {
        print_text(stderr, "restage: %s\n", folder->unreadable.items[i].message);
    }
    return true;
}

static int64_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : g_get_num_processors();
}

static bool present(GPtrArray *sources, const char *title, const AuditRequest *request, ExitStatus *status,
                    GError **error) {
    Batch batch = {.request = request, .shows_progress = wants_progress()};
    int64_t top = INT32_MAX;
    int64_t threads = MIN(usable_cores(), MAX_THREADS);
    bool going = parse_view_options(request, &batch.options, error) &&
                 parse_number("--top", request->top, 1, INT32_MAX, &top, error) &&
                 parse_number("-j", request->threads, 1, MAX_THREADS, &threads, error) &&
                 (sources->len > 0 || fail_input(error, "no event log was found"));
    for (guint i = 0; going && i < sources->len; i++) {
        going = check_output_paths(request, sources->pdata[i], error);
    }
    g_autoptr(FolderView) folder =
        going ? folder_view_new((request->json && !request->summary) || request->html_path, error) : NULL;
    if (!folder) {
        return false;
    }
    batch.folder = folder;
    batch.options.is_one_of_many = true;
    run_batch(&batch, sources, (int32_t)threads);
    if (!folder_rank(folder, error) ||
        (request->html_path && !write_page(folder, title, (int32_t)top, request->html_path, error)) ||
        (request->junit_path && !write_junit(folder, request->junit_path, error)) ||
        !print_folder(folder, request, (int32_t)top, error)) {
        return false;
    }
    *status = audit_exit_status(request, folder->verdict, folder->has_jobs);
    return folder->applications->len + folder->unreadable.count > 0 ||
           fail_input(error, "%s: %s", title, folder->reason);
}

ExitStatus audit_present_many(GPtrArray *sources, const char *title, const AuditRequest *request) {
    g_autoptr(GError) error = NULL;
    ExitStatus status = EXIT_PASSED;
    return present(sources, title, request, &status, &error) ? status : report_error(error);
}
