// Normally the data file is sent and acknowledged, and then the index, so the output exists only once it is
// whole.
//
// - The server is not there, or hangs up: READ_DISCONNECTED.
// - A file cannot be read here or written there: READ_UNREADABLE.
#include "engine/shuffle/push.h"

#include "engine/shuffle/connection.h"
#include "engine/shuffle/store.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 128 * 1024
};

static ReadStatus send_file(Connection *connection, int file, BlockRequest request) {
    request.position = lseek(file, 0, SEEK_END);
    connection_request(connection, &request);
    g_autofree char *piece = g_malloc((size_t)MIN(request.position, PIECE_SIZE));
    for (int64_t sent = 0; sent < request.position; sent += PIECE_SIZE) {
        const size_t length = (size_t)MIN(request.position - sent, PIECE_SIZE);
        if (read_file_range(file, piece, length, sent) != READ_OK) {
            return READ_UNREADABLE;
        }
        connection_send_bytes(connection, piece, length);
    }
    connection_send(connection);
    int64_t unused = 0;
    return connection_read_reply(connection, &unused);
}

static ReadStatus put(Connection *connection, const char *disk, const Transfer *transfer, Verb verb) {
    Path path;
    const int file =
        open(output_path(&path, disk, transfer->name, verb_extension(verb)), O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return READ_UNREADABLE;
    }
    const ReadStatus status = send_file(connection, file,
                                        (BlockRequest){.executor = transfer->to.executor,
                                                       .incarnation = transfer->to.incarnation,
                                                       .name = transfer->name,
                                                       .verb = verb});
    close(file);
    return status;
}

ReadStatus output_push(const char *folder, const Transfer *transfer, const char *socket) {
    g_autofree char *disk = store_disk_path(folder, transfer->from.executor, transfer->from.incarnation);
    Connection *connection = connection_open(socket);
    ReadStatus status = put(connection, disk, transfer, VERB_PUT_DATA);
    if (status == READ_OK) {
        status = put(connection, disk, transfer, VERB_PUT_INDEX);
    }
    connection_close(connection);
    return status;
}
