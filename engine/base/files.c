#include "engine/base/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    OPEN_FOLDERS = 8
};

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED) {
    return remove(path) != 0 && errno != ENOENT;
}

bool remove_tree(const char *path) {
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT;
}

bool close_written_file(FILE *file, const char *path, GError **error) {
    const bool written = !ferror(file);
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", path);
}

static bool write_and_close(FILE *file, const char *path, const void *bytes, size_t length, GError **error) {
    if (length > 0) {
        fwrite(bytes, length, 1, file);
    }
    return close_written_file(file, path, error);
}

bool write_file(const char *path, const void *bytes, size_t length, GError **error) {
    FILE *file = fopen(path, "we");
    return file ? write_and_close(file, path, bytes, length, error)
                : fail_errno(error, "cannot write %s", path);
}

bool write_new_file(const char *path, const void *bytes, size_t length, GError **error) {
    FILE *file = fopen(path, "wxe");
    if (!file) {
        return fail_errno(error, "cannot create %s", path);
    }
    if (!write_and_close(file, path, bytes, length, error)) {
        remove(path);
        return false;
    }
    return true;
}

bool make_folder(const char *path, GError **error) {
    return mkdir(path, 0700) == 0 || fail_errno(error, "cannot create %s", path);
}

bool copy_to_new_file(const char *source, const char *target, GError **error) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(source, false, error);
    return mapped && write_new_file(target, g_mapped_file_get_contents(mapped),
                                    g_mapped_file_get_length(mapped), error);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
