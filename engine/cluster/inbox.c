// Normally bytes gather until a whole message is there, which is unpacked and handed to the owner.
//
// - The other end closes or resets: the stream ends without an error, and a partial message is dropped.
// - A read fails, a message is not msgpack, or the owner rejects one: the stream ends with that error.
// - A message announces more than the limit: the same, before room is made for all of it.
#include "engine/cluster/inbox.h"

enum {
    READ_SIZE = 32 * 1024
};

void inbox_init(Inbox *inbox, uv_loop_t *loop) {
    uv_pipe_init(loop, &inbox->pipe, false);
    inbox->pipe.data = inbox;
    inbox->next_message = (PackedScan){0};
    if (!msgpack_unpacker_init(&inbox->unpacker, 2 * (size_t)READ_SIZE)) {
        g_error("out of memory");
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *buffer) {
    msgpack_unpacker *unpacker = &((Inbox *)handle->data)->unpacker;
    const bool room = msgpack_unpacker_reserve_buffer(unpacker, READ_SIZE);
    *buffer = uv_buf_init(msgpack_unpacker_buffer(unpacker), room ? READ_SIZE : 0);
}

static bool take_message(Inbox *inbox, GError **error) {
    msgpack_unpacked message;
    msgpack_unpacked_init(&message);
    const bool taken = msgpack_unpacker_next(&inbox->unpacker, &message) == MSGPACK_UNPACK_SUCCESS
                           ? inbox->on_message(inbox, &message.data, error)
                           : fail_testbed(error, "a message is not msgpack");
    msgpack_unpacked_destroy(&message);
    return taken;
}

static bool take_messages(Inbox *inbox, GError **error) {
    const msgpack_unpacker *unpacker = &inbox->unpacker;
    while (
        packed_scan(&inbox->next_message, unpacker->buffer + unpacker->off, unpacker->used - unpacker->off)) {
        inbox->next_message = (PackedScan){0};
        if (!take_message(inbox, error)) {
            return false;
        }
    }
    return packed_scan_least(&inbox->next_message) <= MAX_MESSAGE_BYTES ||
           fail_testbed(error, "a message is larger than %d bytes", MAX_MESSAGE_BYTES);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer G_GNUC_UNUSED) {
    Inbox *inbox = stream->data;
    g_autoptr(GError) error = NULL;
    if (size >= 0) {
        msgpack_unpacker_buffer_consumed(&inbox->unpacker, (size_t)size);
        if (take_messages(inbox, &error)) {
            return;
        }
    } else if (size != UV_EOF && size != UV_ECONNRESET) {
        fail_testbed(&error, "cannot read a message: %s", uv_strerror((int)size));
    }
    uv_read_stop(stream);
    inbox->on_end(inbox, error);
}

void inbox_start(Inbox *inbox) {
    uv_read_start((uv_stream_t *)&inbox->pipe, lend_buffer, on_read);
}

static void on_closed(uv_handle_t *handle) {
    msgpack_unpacker_destroy(&((Inbox *)handle->data)->unpacker);
}

void inbox_close(Inbox *inbox) {
    if (!uv_is_closing((uv_handle_t *)&inbox->pipe)) {
        uv_close((uv_handle_t *)&inbox->pipe, on_closed);
    }
}
