// Normally a client sends requests, and each is answered in order with a reply and then the block's bytes,
// read a piece at a time. No more requests are read while replies wait for room in the socket.
//
// - The block cannot be opened, or its first piece read: the reply says why, and the connection goes on.
// - A later piece cannot be read, or a request is malformed: the server sends what is due, and hangs up.
// - The request asks for a fault: a byte is flipped, or the server hangs up halfway or without replying.
// - The request is a put: its bytes are stored as they come, and the reply says whether that worked.
// - The client goes away: its connection and its open block are closed.
// - A connection cannot be accepted: the process aborts, since dropping it would look like a lost output.
#include "engine/shuffle/server.h"

#include "engine/shuffle/block.h"
#include "engine/shuffle/request.h"
#include "engine/shuffle/store.h"
#include "engine/shuffle/upload.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SEND_SIZE = 128 * 1024,
    RECEIVE_SIZE = 64 * 1024,
    SOCKET_BUFFER = 1024 * 1024,
};

struct BlockServer {
    uv_poll_t poll;
    int listener;
    char *folder;
    GQueue clients;
};

typedef struct {
    uv_poll_t poll;
    int socket;
    int awaited; // the events that it polls for
    BlockServer *server;
    GList link;
    GString *requests;
    GString *replies;
    size_t sent;
    Upload upload;
    StoredBlock block;
    int64_t unread; // of the block being served
    bool corrupt;
    bool hanging_up; // once all that is due has been sent
} Client;

static void free_client(uv_handle_t *handle) {
    Client *client = handle->data;
    g_string_free(client->requests, TRUE);
    g_string_free(client->replies, TRUE);
    g_free(client);
}

static void close_client(Client *client) {
    g_queue_unlink(&client->server->clients, &client->link);
    stored_block_close(&client->block);
    upload_end(&client->upload);
    uv_close((uv_handle_t *)&client->poll, free_client);
    close(client->socket);
}

// Appends the next piece of the block being served.
static ReadStatus read_piece(Client *client) {
    const size_t start = client->replies->len;
    const size_t length = (size_t)MIN(client->unread, SEND_SIZE);
    char *piece = g_string_set_size(client->replies, start + length)->str + start;
    const ReadStatus status = stored_block_read(&client->block, piece, length);
    if (status != READ_OK) {
        g_string_truncate(client->replies, start);
    } else if (client->corrupt && length > FRAME_HEADER_SIZE) {
        piece[FRAME_HEADER_SIZE] = (char)~piece[FRAME_HEADER_SIZE];
        client->corrupt = false;
    }
    client->unread = status == READ_OK ? client->unread - (int64_t)length : 0;
    if (client->unread == 0) {
        stored_block_close(&client->block);
    }
    return status;
}

static void append_reply(Client *client, ReadStatus status) {
    const uint64_t reply[REPLY_FIELDS] = {status, (uint64_t)client->block.size};
    record_append(client->replies, reply, REPLY_FIELDS);
}

static void start_reply(Client *client, const char *bytes) {
    BlockRequest request;
    if (!block_request_parse(bytes, &request) || request.spoil == SPOIL_DROP) {
        client->hanging_up = true;
        return;
    }
    g_autofree char *disk = store_disk_path(client->server->folder, request.executor, request.incarnation);
    if (request.verb != VERB_FETCH) {
        upload_start(&client->upload, disk, &request);
        return;
    }
    ReadStatus status =
        stored_block_open(&client->block, disk, request.name, request.block, request.position);
    const size_t start = client->replies->len;
    if (status == READ_OK) {
        client->corrupt = request.spoil == SPOIL_CORRUPT;
        client->hanging_up = request.spoil == SPOIL_TRUNCATE;
        client->unread = MAX(client->block.size - request.position, 0) / (client->hanging_up ? 2 : 1);
        append_reply(client, READ_OK);
        status = read_piece(client);
    }
    if (status != READ_OK) {
        g_string_truncate(client->replies, start);
        append_reply(client, status);
    }
}

static void fill_replies(Client *client) {
    g_string_truncate(client->replies, 0);
    client->sent = 0;
    size_t answered = 0;
    while (client->replies->len < SEND_SIZE) {
        if (client->unread > 0) {
            client->hanging_up |= read_piece(client) != READ_OK;
        } else if (client->upload.path) {
            answered += upload_take(&client->upload, client->requests->str + answered,
                                    client->requests->len - answered);
            if (client->upload.left > 0) {
                break;
            }
            append_reply(client, upload_end(&client->upload) ? READ_OK : READ_UNREADABLE);
        } else if (!client->hanging_up && client->requests->len - answered >= RECORD_SIZE(REQUEST_FIELDS)) {
            start_reply(client, client->requests->str + answered);
            answered += RECORD_SIZE(REQUEST_FIELDS);
        } else {
            break;
        }
    }
    g_string_erase(client->requests, 0, (gssize)answered);
}

// Returns the events to wait for next, or 0 if the connection is over.
static int send_replies(Client *client) {
    for (;;) {
        if (client->sent == client->replies->len) {
            fill_replies(client);
        }
        if (client->replies->len == 0) {
            return client->hanging_up ? 0 : UV_READABLE;
        }
        const ssize_t sent = send(client->socket, client->replies->str + client->sent,
                                  client->replies->len - client->sent, MSG_NOSIGNAL);
        if (sent < 0) {
            return errno == EAGAIN || errno == EINTR ? UV_WRITABLE : 0;
        }
        client->sent += (size_t)sent;
    }
}

static bool receive_requests(Client *client) {
    char bytes[RECEIVE_SIZE];
    const ssize_t got = recv(client->socket, bytes, sizeof bytes, 0);
    if (got > 0) {
        g_string_append_len(client->requests, bytes, got);
    }
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void on_client_ready(uv_poll_t *poll, int status, int events) {
    Client *client = poll->data;
    const bool open = status == 0 && (!(events & UV_READABLE) || receive_requests(client));
    const int awaited = open ? send_replies(client) : 0;
    if (awaited == 0) {
        close_client(client);
    } else if (awaited != client->awaited) {
        client->awaited = awaited;
        uv_poll_start(poll, awaited, on_client_ready);
    }
}

static void on_connection(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED) {
    BlockServer *server = poll->data;
    const int socket = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)) {
        return;
    }
    Client *client = g_new0(Client, 1);
    const int failure = socket < 0 ? -errno : uv_poll_init(poll->loop, &client->poll, socket);
    if (failure) {
        g_error("cannot accept a fetch: %s",
                uv_strerror(failure)); // to drop it would look like a lost output
    }
    // Only a wish: with a smaller buffer the two ends take turns more often.
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    client->poll.data = client->link.data = client;
    client->socket = socket;
    client->server = server;
    client->requests = g_string_new(NULL);
    client->replies = g_string_new(NULL);
    g_queue_push_tail_link(&server->clients, &client->link);
    on_client_ready(&client->poll, 0, UV_READABLE);
}

BlockServer *block_server_start(uv_loop_t *loop, int listener, const char *folder, GError **error) {
    BlockServer *server = g_new0(BlockServer, 1);
    const int status = uv_poll_init(loop, &server->poll, listener);
    if (status != 0) {
        g_free(server);
        fail_testbed(error, "cannot serve blocks: %s", uv_strerror(status));
        return NULL;
    }
    server->poll.data = server;
    server->listener = listener;
    server->folder = g_strdup(folder);
    uv_poll_start(&server->poll, UV_READABLE, on_connection);
    return server;
}

static void free_server(uv_handle_t *handle) {
    BlockServer *server = handle->data;
    g_free(server->folder);
    g_free(server);
}

void block_server_stop(BlockServer *server) {
    while (!g_queue_is_empty(&server->clients)) {
        close_client(g_queue_peek_head(&server->clients));
    }
    uv_close((uv_handle_t *)&server->poll, free_server);
    close(server->listener);
}
