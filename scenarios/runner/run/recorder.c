#include "scenarios/runner/run/recorder.h"

#include "scenarios/runner/run/run_progress.h"

#include <errno.h>
#include <msgpack/fbuffer.h>

struct Recorder {
    const Drive *request;
    FILE *file;
    msgpack_packer packer;
    int write_error;
    int64_t began; // the run proper, or 0
    RunProgress *progress;
};

Recorder *recorder_open(const Drive *request, Arena *arena, GError **error) {
    FILE *file = fopen(request->trace_path, "ae");
    if (!file) {
        fail_errno(error, "cannot open %s", request->trace_path);
        return NULL;
    }
    Recorder *recorder = ARENA_NEW(arena, Recorder, 1);
    recorder->request = request;
    recorder->file = file;
    recorder->progress = run_progress_new(request->progress_fd, &request->scenario->setup.graph, "", arena);
    msgpack_packer_init(&recorder->packer, file, msgpack_fbuffer_write);
    return recorder;
}

void recorder_close(Recorder *recorder) {
    fclose(recorder->file);
}

bool recorder_introduce(const Recorder *recorder, const Introduction *introduction, GError **error) {
    Policy policy = recorder->request->scenario->setup.policy;
    if (!introduction_apply(introduction, &policy)) {
        return true;
    }
    g_autoptr(Trace) opening = trace_read(recorder->request->trace_path, error);
    if (!opening) {
        return false;
    }
    g_assert(opening->events.count == 0);
    introduction_apply(introduction, &opening->header.setup.policy);
    return trace_write(opening, recorder->request->trace_path, error);
}

static bool flush(Recorder *recorder) {
    if ((fflush(recorder->file) != 0 || ferror(recorder->file)) && !recorder->write_error) {
        recorder->write_error = errno ? errno : EIO;
    }
    return !recorder->write_error;
}

static int64_t elapsed(Recorder *recorder) {
    const int64_t now = g_get_monotonic_time();
    recorder->began = recorder->began ? recorder->began : now;
    return now - recorder->began;
}

bool recorder_on_step(void *context, EventList *events, int32_t first) {
    Recorder *recorder = context;
    const int64_t now = elapsed(recorder);
    for (int32_t i = first; i < events->count; i++) {
        events->items[i].time_us = now;
        event_pack(&recorder->packer, &events->items[i]);
    }
    run_progress_on_step(recorder->progress, events, first);
    return flush(recorder);
}

void recorder_add(Recorder *recorder, const Event *event) {
    Event timed = *event;
    timed.time_us = elapsed(recorder);
    event_pack(&recorder->packer, &timed);
    flush(recorder);
}

bool recorder_check(const Recorder *recorder, GError **error) {
    errno = recorder->write_error;
    return !recorder->write_error || fail_errno(error, "cannot write %s", recorder->request->trace_path);
}
