// One thread takes the requests in turn, until the socket is shut down. A client that goes away in
// mid-request is ignored. The first path that cannot be kept is the error that the keeper ends with.
#include "scenarios/runner/spark/verify/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct Keeper {
    char *folder;
    int folder_descriptor, listener;
    struct sockaddr_un address;
    Backup *backup;
    GHashTable *written;
    GThread *thread;
    GError *failure;
};

static bool read_request(int client, char *request, size_t size) {
    size_t length = 0;
    for (ssize_t got; length < size && (got = read(client, request + length, size - length)) > 0;) {
        length += (size_t)got;
        if (request[length - 1] == '\0') {
            return length > 2 && request[1] == '/';
        }
    }
    return false;
}

static bool keep(Keeper *keeper, char letter, const char *path) {
    g_autofree char *real = resolved_path(path);
    if (path_is_within(real, keeper->folder) || (letter == 'M' && access(real, F_OK) == 0)) {
        return true;
    }
    if (letter == 'W') {
        g_hash_table_add(keeper->written, g_steal_pointer(&real));
    }
    return backup_keep(keeper->backup, path, keeper->failure ? NULL : &keeper->failure);
}

static void *serve(void *argument) {
    Keeper *keeper = argument;
    for (int client;
         (client = accept4(keeper->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0 || errno != EINVAL;) {
        char request[PATH_MAX + 2];
        if (client < 0) {
            continue;
        }
        if (read_request(client, request, sizeof request) && keep(keeper, request[0], request + 1)) {
            send(client, "", 1, MSG_NOSIGNAL);
        }
        close(client);
    }
    return NULL;
}

static void keeper_free(Keeper *keeper) {
    if (keeper->listener >= 0) {
        close(keeper->listener);
    }
    if (keeper->folder_descriptor >= 0) {
        close(keeper->folder_descriptor);
    }
    g_free(keeper->folder);
    g_free(keeper);
}

Keeper *keeper_start(const char *folder, Backup *backup, GHashTable *written, GError **error) {
    Keeper *keeper = g_new(Keeper, 1);
    *keeper = (Keeper){.folder = resolved_path(folder),
                       .folder_descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                       .listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0),
                       .address.sun_family = AF_UNIX,
                       .backup = backup,
                       .written = written};
    snprintf(keeper->address.sun_path, sizeof keeper->address.sun_path, "/proc/%d/fd/%d/keeper", getpid(),
             keeper->folder_descriptor);
    if (keeper->listener < 0 ||
        bind(keeper->listener, (const struct sockaddr *)&keeper->address, sizeof keeper->address) != 0 ||
        listen(keeper->listener, SOMAXCONN) != 0) {
        fail_errno(error, "cannot make a socket in %s", folder);
        keeper_free(keeper);
        return NULL;
    }
    keeper->thread = g_thread_new("keeper", serve, keeper);
    return keeper;
}

const char *keeper_address(const Keeper *keeper) {
    return keeper->address.sun_path;
}

bool keeper_stop(Keeper *keeper, GError **error) {
    shutdown(keeper->listener, SHUT_RDWR);
    g_thread_join(keeper->thread);
    const bool served = !keeper->failure;
    if (!served) {
        g_propagate_error(error, keeper->failure);
    }
    keeper_free(keeper);
    return served;
}
