#include "engine/task/sink/sink.h"

void *sink_new(const SinkClass *class, Task *task) {
    Sink *sink = g_malloc0(class->size);
    *sink = (Sink){.class = class, .task = task, .arena = arena_new(), .file = &sink->own_file};
    return sink;
}

void *sink_with_file(const SinkClass *class, Task *task, char *path) {
    g_autofree char *owned = path;
    ScratchFile file;
    if (!scratch_file_create(&file, owned, task->quota)) {
        task_fail_to_write(task);
        return NULL;
    }
    Sink *sink = sink_new(class, task);
    sink->own_file = file;
    return sink;
}

void sink_free(Sink *sink) {
    if (sink->class->release) {
        sink->class->release(sink);
    }
    scratch_file_close(&sink->own_file);
    arena_free(sink->arena);
    g_free(sink);
}

void sink_write_part(Sink *sink, const Batch *batch) {
    if (!scratch_file_add_batch(sink->file, sink->arena, batch, 0, &sink->part_size)) {
        task_fail_to_write(sink->task);
    }
}

void sink_flush(Sink *sink) {
    if (!sink->task->stopped && !scratch_file_flush(sink->file)) {
        task_fail_to_write(sink->task);
    }
}
