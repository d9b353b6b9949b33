// Normally queued requests go out together, and their replies and blocks are read back in the same order.
//
// - The server is not there, or hangs up: reads give READ_DISCONNECTED, once what had arrived is used up.
// - No socket can be made: reads give READ_UNREADABLE, which blames this process and not the output.
// - Sending fails: it shows only when a reply is missed.
// - A reply is malformed: READ_DAMAGED.
#include "engine/shuffle/connection.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include <errno.h>

enum {
    BUFFER_SIZE = 16 * 1024
};

struct Connection {
    int socket; // -1 if it could not connect
    ReadStatus failure;
    GString *requests;
    size_t start, end;
    char buffer[BUFFER_SIZE];
};

Connection *connection_open(const char *socket_path) {
    Connection *connection = g_new(Connection, 1);
    connection->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    connection->failure = connection->socket < 0 ? READ_UNREADABLE : READ_DISCONNECTED;
    connection->requests = g_string_new(NULL);
    connection->start = connection->end = 0;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, socket_path, sizeof address.sun_path);
    if (connection->socket >= 0 &&
        TEMP_FAILURE_RETRY(connect(connection->socket, (struct sockaddr *)&address, sizeof address)) != 0) {
        close(connection->socket);
        connection->socket = -1;
    }
    return connection;
}

void connection_close(Connection *connection) {
    if (connection->socket >= 0) {
        close(connection->socket);
    }
    g_string_free(connection->requests, TRUE);
    g_free(connection);
}

void connection_request(Connection *connection, const BlockRequest *request) {
    block_request_append(connection->requests, request);
}

void connection_send(Connection *connection) {
    const GString *requests = connection->requests;
    for (size_t done = 0; connection->socket >= 0 && done < requests->len;) {
        const ssize_t sent = TEMP_FAILURE_RETRY(
            send(connection->socket, requests->str + done, requests->len - done, MSG_NOSIGNAL));
        if (sent < 0) {
            shutdown(connection->socket, SHUT_WR); // the replies already on their way can still be read
            break;
        }
        done += (size_t)sent;
    }
    g_string_truncate(connection->requests, 0);
}

void connection_send_bytes(Connection *connection, const char *bytes, size_t length) {
    g_string_append_len(connection->requests, bytes, (gssize)length);
    connection_send(connection);
}

ReadStatus connection_read(void *connection, char *to, size_t length) {
    Connection *from = connection;
    while (length > 0) {
        const size_t held = MIN(length, from->end - from->start);
        to = mempcpy(to, from->buffer + from->start, held);
        from->start += held;
        length -= held;
        if (length == 0) {
            break;
        }
        // What is wanted lands in place, and whatever follows it in the buffer.
        const struct iovec parts[] = {{to, length}, {from->buffer, sizeof from->buffer}};
        const ssize_t got = from->socket < 0 ? 0 : TEMP_FAILURE_RETRY(readv(from->socket, parts, 2));
        if (got <= 0) {
            return from->failure;
        }
        const size_t in_place = MIN((size_t)got, length);
        from->start = 0;
        from->end = (size_t)got - in_place;
        to += in_place;
        length -= in_place;
    }
    return READ_OK;
}

ReadStatus connection_read_reply(Connection *connection, int64_t *block_size) {
    char bytes[RECORD_SIZE(REPLY_FIELDS)];
    uint64_t reply[REPLY_FIELDS];
    const ReadStatus status = connection_read(connection, bytes, sizeof bytes);
    if (status != READ_OK) {
        return status;
    }
    if (!record_parse(bytes, reply, REPLY_FIELDS) || reply[REPLY_STATUS] >= READ_STATUS_COUNT) {
        return READ_DAMAGED;
    }
    *block_size = (int64_t)reply[REPLY_BLOCK_SIZE];
    return (ReadStatus)reply[REPLY_STATUS];
}
