#include "scenarios/runner/run/scratch.h"

#include "engine/base/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "restage-run-"
#define TEMPLATE PREFIX "XXXXXX"

// A name alone proves nothing: only a folder with this file in it is restage's to delete. It is made after
// the lock is taken and removed last.
static const char MARKER[] = ".restage-scratch";

static const char *parent_or_default(const char *parent) {
    return parent ? parent : g_get_tmp_dir();
}

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool scratch_create(Scratch *scratch, const char *parent, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(parent_or_default(parent), NULL);
    g_autofree char *root = g_build_filename(absolute, TEMPLATE, NULL);
    if ((parent && g_mkdir_with_parents(absolute, 0777) != 0) || !mkdtemp(root)) {
        return fail_errno(error, "cannot make a scratch folder in %s (%s)", absolute,
                          parent ? "--scratch names it" : "TMPDIR or --scratch names another place");
    }
    g_autofree char *marker = g_build_filename(root, MARKER, NULL);
    *scratch = (Scratch){g_strdup(root), g_build_filename(root, "files", NULL), open_folder(root)};
    const bool made = ((scratch->lock >= 0 && flock(scratch->lock, LOCK_EX) == 0) ||
                       fail_errno(error, "cannot lock %s", root)) &&
                      write_new_file(marker, "", 0, error) && make_folder(scratch->files, error);
    if (!made) {
        scratch_remove(scratch, NULL);
    }
    return made;
}

bool scratch_remove(Scratch *scratch, GError **error) {
    g_autofree char *marker = g_build_filename(scratch->root, MARKER, NULL);
    const bool emptied = rmdir(scratch->files) == 0 || remove_tree(scratch->files);
    if (emptied) {
        unlink(marker);
    }
    const bool removed =
        (emptied && rmdir(scratch->root) == 0) || fail_errno(error, "cannot delete %s", scratch->root);
    if (scratch->lock >= 0) {
        close(scratch->lock);
    }
    g_free(scratch->root);
    g_free(scratch->files);
    *scratch = (Scratch){.lock = -1};
    return removed;
}

static void remove_if_stale(const char *root) {
    const int folder = open_folder(root);
    if (folder < 0) {
        return;
    }
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        faccessat(folder, MARKER, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0 &&
        faccessat(folder, MARKER, F_OK, 0) == 0) {
        scratch_remove(&(Scratch){g_strdup(root), g_build_filename(root, "files", NULL), folder}, NULL);
    } else {
        close(folder);
    }
}

void scratch_sweep(const char *parent) {
    g_autoptr(GDir) listing = g_dir_open(parent_or_default(parent), 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, PREFIX) && strlen(name) == strlen(TEMPLATE)) {
            g_autofree char *root = g_build_filename(parent_or_default(parent), name, NULL);
            remove_if_stale(root);
        }
    }
}
