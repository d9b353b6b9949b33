// A backup is an undo log. Each path is copied just before its first change, and paths are put back newest
// first, since a folder copied late may hold changes to a path that was copied earlier.
//
// A copy that fails leaves nothing recorded, so the caller must not let the change happen. A file is put back
// by renaming a whole copy over it, so a crash never leaves half of one. Sockets, pipes and devices are left
// alone.
#include "scenarios/runner/spark/verify/backup.h"

#include "engine/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_CHUNK = 1 << 30
};

struct Backup {
    char *folder;
    GPtrArray *paths; // the copy of each, if anything was there, is named by its index
    GHashTable *recorded;
    FILE *list;
};

bool path_is_within(const char *path, const char *folder) {
    const size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static char *with_resolved_parent(const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = resolved_path(parent);
    return g_canonicalize_filename(name, real);
}

char *resolved_path(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : with_resolved_parent(path);
}

static bool is_ordinary(const struct stat *status) {
    return S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode);
}

static bool copy_attributes(const struct stat *status, const char *target, GError **error) {
    (void)!chown(target, status->st_uid, status->st_gid); // only root may give a file away
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    return (chmod(target, status->st_mode & 07777) == 0 && utimensat(AT_FDCWD, target, times, 0) == 0) ||
           errno == EPERM || fail_errno(error, "cannot change %s", target);
}

static bool copy_file(const char *source, const struct stat *status, const char *target, GError **error) {
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(folder, ".restage-XXXXXX", NULL);
    const int from = open(source, O_RDONLY | O_CLOEXEC);
    const int to = from < 0 ? -1 : g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0) {
        sent = sendfile(to, from, NULL, COPY_CHUNK);
    }
    const bool copied = (sent == 0 || fail_errno(error, "cannot copy %s to %s", source, target)) &&
                        copy_attributes(status, draft, error) &&
                        (rename(draft, target) == 0 || fail_errno(error, "cannot create %s", target));
    if (to >= 0) {
        close(to);
        unlink(draft);
    }
    if (from >= 0) {
        close(from);
    }
    return copied;
}

static bool mirror(const char *source, const char *target, GError **error);

static bool mirror_entries(const char *listed, const char *source, const char *target, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(listed, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *from = g_build_filename(source, name, NULL);
        g_autofree char *to = g_build_filename(target, name, NULL);
        struct stat unused;
        if ((listed == source || lstat(from, &unused) != 0) && !mirror(from, to, error)) {
            return false;
        }
    }
    return entries != NULL;
}

// Makes `target` the same as `source`, which may be missing.
static bool mirror(const char *source, const char *target, GError **error) {
    struct stat wanted;
    struct stat found;
    const bool is_wanted = lstat(source, &wanted) == 0;
    if (!is_wanted && errno != ENOENT && errno != ENOTDIR) {
        return fail_errno(error, "cannot read %s", source);
    }
    const bool is_found = lstat(target, &found) == 0;
    if ((is_wanted && !is_ordinary(&wanted)) || (is_found && !is_ordinary(&found))) {
        return true;
    }
    const bool stays = is_wanted && is_found && (wanted.st_mode & S_IFMT) == (found.st_mode & S_IFMT) &&
                       !S_ISLNK(found.st_mode);
    if (is_found && !stays && !remove_tree(target)) {
        return fail_errno(error, "cannot delete %s", target);
    }
    if (!is_wanted) {
        return true;
    }
    if (S_ISLNK(wanted.st_mode)) {
        g_autofree char *leads_to = g_file_read_link(source, error);
        return leads_to && (symlink(leads_to, target) == 0 || fail_errno(error, "cannot create %s", target));
    }
    if (S_ISDIR(wanted.st_mode)) {
        return (stays ? mirror_entries(target, source, target, error) : make_folder(target, error)) &&
               mirror_entries(source, source, target, error) && copy_attributes(&wanted, target, error);
    }
    const bool unchanged = stays && wanted.st_size == found.st_size &&
                           wanted.st_mtim.tv_sec == found.st_mtim.tv_sec &&
                           wanted.st_mtim.tv_nsec == found.st_mtim.tv_nsec;
    return unchanged || copy_file(source, &wanted, target, error);
}

Backup *backup_new(const char *parent, GError **error) {
    g_autofree char *real = resolved_path(parent);
    g_autofree char *folder = g_build_filename(real, "restage-kept-XXXXXX", NULL);
    g_autofree char *list_path = g_mkdtemp(folder) ? g_build_filename(folder, "paths.txt", NULL) : NULL;
    FILE *list = list_path ? fopen(list_path, "wxe") : NULL;
    if (!list) {
        fail_errno(error, "cannot make a folder in %s", parent);
        return NULL;
    }
    const Backup backup = {g_steal_pointer(&folder), g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new(g_str_hash, g_str_equal), list};
    return g_memdup2(&backup, sizeof backup);
}

char *backup_abandon(Backup *backup) {
    char *folder = backup->folder;
    fclose(backup->list);
    g_hash_table_unref(backup->recorded);
    g_ptr_array_unref(backup->paths);
    g_free(backup);
    return folder;
}

void backup_free(Backup *backup) {
    g_autofree char *folder = backup_abandon(backup);
    remove_tree(folder);
}

// The path, or the first folder on the way to it that is missing. NULL if it is within what has been
// recorded.
static char *root_of(const Backup *backup, const char *path) {
    g_autofree char *root = g_strdup(path);
    for (g_autofree char *step = g_strdup(path); *step; *strrchr(step, '/') = '\0') {
        struct stat unused;
        if (g_hash_table_contains(backup->recorded, step)) {
            return NULL;
        }
        if (lstat(step, &unused) != 0 && errno == ENOENT) {
            root[strlen(step)] = '\0';
        }
    }
    return g_steal_pointer(&root);
}

static bool keep_exactly(Backup *backup, const char *path, GError **error) {
    g_autofree char *root = root_of(backup, path);
    if (!root) {
        return true;
    }
    if (path_is_within(backup->folder, root)) {
        return fail_input(error, "cannot keep a copy of %s inside itself; --scratch names another place",
                          root);
    }
    g_autofree char *copy = g_strdup_printf("%s/%u", backup->folder, backup->paths->len);
    if (!mirror(root, copy, error)) {
        remove_tree(copy);
        return false;
    }
    fprintf(backup->list, "%u %s\n", backup->paths->len, root);
    fflush(backup->list);
    g_hash_table_add(backup->recorded, root);
    g_ptr_array_add(backup->paths, g_steal_pointer(&root));
    return true;
}

// A link may be removed itself, or be written through.
bool backup_keep(Backup *backup, const char *path, GError **error) {
    g_autofree char *named = with_resolved_parent(path);
    g_autofree char *reached = resolved_path(path);
    return keep_exactly(backup, named, error) && keep_exactly(backup, reached, error);
}

const GPtrArray *backup_paths(const Backup *backup) {
    return backup->paths;
}

bool backup_restore(const Backup *backup, GError **error) {
    bool restored = true;
    for (guint i = backup->paths->len; i-- > 0;) {
        g_autofree char *copy = g_strdup_printf("%s/%u", backup->folder, i);
        restored &= mirror(copy, backup->paths->pdata[i], restored ? error : NULL);
    }
    return restored;
}
