// Normally the loop reads each piece as it comes, until the last writer closes the pipe.
//
// - The child ends with bytes unread: capture_finish takes them.
// - A process that escaped the child's tree still holds the pipe: only the bytes already there are taken, so
//   it can neither block nor flood us.
// - A read fails: that counts as the end.
// - `shown` cannot be written to: the text is still collected.
#include "engine/process/capture.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024
};

// The bytes are read straight into the text's spare room.
static char *spare_room(GString *text, size_t size) {
    const size_t length = text->len;
    return g_string_truncate(g_string_set_size(text, length + size), length)->str + length;
}

static void keep(Capture *capture, size_t size) {
    GString *text = capture->text;
    if (capture->shown) {
        fwrite(text->str + text->len, 1, size, capture->shown);
        fflush(capture->shown);
    }
    g_string_set_size(text, text->len + size);
    if (capture->tail > 0 && text->len > capture->tail) {
        g_string_erase(text, 0, (gssize)(text->len - capture->tail));
    }
}

static void close_pipe(Capture *capture) {
    capture->open = false;
    uv_close((uv_handle_t *)&capture->pipe, NULL);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *buffer) {
    const Capture *capture = handle->data;
    *buffer = uv_buf_init(spare_room(capture->text, READ_SIZE), READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer G_GNUC_UNUSED) {
    if (size < 0) {
        close_pipe(stream->data);
    } else {
        keep(stream->data, (size_t)size);
    }
}

void capture_start(Capture *capture, uv_loop_t *loop, int descriptor) {
    g_assert(capture->text && !capture->open);
    uv_pipe_init(loop, &capture->pipe, false);
    uv_pipe_open(&capture->pipe, descriptor);
    capture->pipe.data = capture;
    capture->open = true;
    uv_read_start((uv_stream_t *)&capture->pipe, lend_buffer, on_read);
}

void capture_pause(Capture *capture) {
    if (capture->open) {
        uv_read_stop((uv_stream_t *)&capture->pipe);
    }
}

void capture_finish(Capture *capture) {
    if (!capture->open) {
        return;
    }
    int descriptor = -1;
    int held = 0;
    uv_fileno((uv_handle_t *)&capture->pipe, &descriptor);
    if (ioctl(descriptor, FIONREAD, &held) == 0 && held > 0) {
        const ssize_t size = read(descriptor, spare_room(capture->text, (size_t)held), (size_t)held);
        keep(capture, (size_t)MAX(size, 0));
    }
    close_pipe(capture);
}
