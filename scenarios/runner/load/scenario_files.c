#include "scenarios/runner/load/failures_folder.h"
#include "scenarios/runner/load/scenario.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static int compare_entries(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

bool is_named_as_scenario(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (g_ascii_strcasecmp(dot, ".yaml") == 0 || g_ascii_strcasecmp(dot, ".yml") == 0);
}

static bool is_passed_over(const FTSENT *entry) {
    const char *name = entry->fts_name;
    if (entry->fts_level == FTS_ROOTLEVEL) {
        return false;
    }
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DNR) {
        return *name == '.' || strcmp(name, FAILURES_FOLDER) == 0;
    }
    return *name == '.' || *name == '_' || !is_named_as_scenario(name);
}

static bool add_files_under(const char *path, GPtrArray *files, GError **error) {
    char *const roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk) {
        return fail_input(error, "cannot read '%s': %s", path, g_strerror(errno));
    }
    const guint before = files->len;
    bool readable = true;
    for (FTSENT *entry = fts_read(walk); entry && readable; entry = fts_read(walk)) {
        const int kind = entry->fts_info;
        if (is_passed_over(entry)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR) {
            readable = fail_input(error, "cannot read %s: %s", entry->fts_path, g_strerror(entry->fts_errno));
        } else if (kind == FTS_F || kind == FTS_SLNONE || (kind == FTS_DEFAULT && !entry->fts_level)) {
            g_ptr_array_add(files, g_strdup(entry->fts_path));
        }
    }
    fts_close(walk);
    return readable &&
           (files->len > before ||
            fail_input(error, "no scenario found in %s: it has no *.yaml file but _*.yaml", path));
}

GPtrArray *scenario_files_find(const char *const *paths, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        if (!add_files_under(*paths, files, error)) {
            return NULL;
        }
    }
    if (!files->len) {
        fail_input(error, "no scenario found");
        return NULL;
    }
    return g_steal_pointer(&files);
}
