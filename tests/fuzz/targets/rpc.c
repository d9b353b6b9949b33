#include "engine/cluster/inbox.h"
#include "engine/cluster/protocol.h"
#include "engine/shuffle/server.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/targets.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 100 // so that messages arrive in parts
};

typedef struct {
    Inbox inbox;
    RpcKind kind;
    Arena *arena;
    Setup setup;
    const Graph *graph;
    bool ended;
    GError **error;
} Receiver;

static bool take_request(Receiver *receiver, const msgpack_object *message, GError **error) {
    Request *request = ARENA_NEW(receiver->arena, Request, 1);
    if (!request_unpack(message, receiver->graph, receiver->arena, request, error)) {
        return false;
    }
    if (request->kind != REQUEST_CONFIGURE) {
        return true;
    }
    const Plan *plan = plan_build(&request->spec, receiver->arena, error);
    if (plan) {
        receiver->graph = plan_graph(plan);
        receiver->setup = (Setup){.graph = *receiver->graph, .cluster = {.executors = 4, .hosts = 4}};
    }
    return plan != NULL;
}

static bool on_message(Inbox *inbox, const msgpack_object *message, GError **error) {
    Receiver *receiver = inbox->owner;
    if (receiver->kind == RPC_REQUESTS || !receiver->graph) {
        return take_request(receiver, message, error);
    }
    Answer answer;
    if (!answer_unpack(message, &receiver->setup, receiver->arena, &answer, error)) {
        return false;
    }
    if (answer.kind == ANSWER_EVENT) {
        g_autoptr(GString) text = g_string_new(NULL);
        event_describe(text, &receiver->setup, &answer.event);
    }
    return true;
}

static void on_end(Inbox *inbox, const GError *error) {
    Receiver *receiver = inbox->owner;
    receiver->ended = true;
    if (error) {
        g_propagate_error(receiver->error, g_error_copy(error));
    }
    inbox_close(inbox);
}

// Shuts the socket for writing after the last piece.
static void send_piece(int socket, FuzzInput *input) {
    const ssize_t sent = send(socket, input->bytes, MIN(input->size, PIECE_BYTES), MSG_NOSIGNAL);
    input->bytes += MAX(sent, 0);
    input->size -= (size_t)MAX(sent, 0);
    if (input->size == 0) {
        shutdown(socket, SHUT_WR);
    }
}

static void receive_messages(uv_loop_t *loop, RpcKind kind, FuzzInput input, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Receiver receiver = {.inbox = {.on_message = on_message, .on_end = on_end, .owner = &receiver},
                         .kind = kind,
                         .arena = arena,
                         .error = error};
    int ends[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    inbox_init(&receiver.inbox, loop);
    uv_pipe_open(&receiver.inbox.pipe, ends[0]);
    inbox_start(&receiver.inbox);
    while (!receiver.ended) {
        send_piece(ends[1], &input);
        uv_run(loop, UV_RUN_NOWAIT);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    close(ends[1]);
}

static void serve_fetches(uv_loop_t *loop, FuzzInput input) {
    g_free(sample_output(input.folder, 0));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", input.folder);
    const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    const int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    unlink(address.sun_path);
    g_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0 &&
             connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    unlink(address.sun_path);
    BlockServer *server = block_server_start(loop, listener, input.folder, NULL);
    char replies[4096];
    ssize_t got = 0;
    do {
        send_piece(client, &input);
        uv_run(loop, UV_RUN_NOWAIT);
        got = recv(client, replies, sizeof replies, 0);
    } while (got > 0 || (got < 0 && errno == EAGAIN));
    close(client);
    block_server_stop(server);
    uv_run(loop, UV_RUN_DEFAULT);
}

bool fuzz_rpc(FuzzInput input, GError **error) {
    const RpcKind kind = input_take_byte(&input) % RPC_KIND_COUNT;
    uv_loop_t loop;
    g_assert(uv_loop_init(&loop) == 0);
    if (kind == RPC_FETCHES) {
        serve_fetches(&loop, input);
    } else {
        receive_messages(&loop, kind, input, error);
    }
    g_assert(uv_loop_close(&loop) == 0);
    return !*error;
}
