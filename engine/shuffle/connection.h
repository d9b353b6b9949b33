// A fetcher's blocking connection to one block server. If it cannot be made, or is lost, every read fails.
#pragma once

#include "engine/shuffle/request.h"

typedef struct Connection Connection;

Connection *connection_open(const char *socket_path);
void connection_close(Connection *connection);

// Requests are queued, and go out together.
void connection_request(Connection *connection, const BlockRequest *request);
void connection_send(Connection *connection);
// Sends these behind whatever is queued.
void connection_send_bytes(Connection *connection, const char *bytes, size_t length);

// The reply to the oldest request. If it is READ_OK, the bytes must be read before the next reply.
ReadStatus connection_read_reply(Connection *connection, int64_t *block_size);

// A ReadFunction.
ReadStatus connection_read(void *connection, char *to, size_t length);
