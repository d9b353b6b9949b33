#include "scenarios/runner/run/outputs.h"

#include "engine/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static bool fail_taken(const char *path, GError **error) {
    return fail_input(error, "%s exists already, and --output-dir never overwrites", path);
}

static char *kept_path(const char *folder, const JobSpec *save) {
    g_autofree char *path = g_build_filename(folder, save->path.text, NULL);
    return g_canonicalize_filename(path, NULL);
}

bool outputs_check_free(const Scenario *scenario, const char *folder, GError **error) {
    const PlanSpec *spec = plan_spec(scenario->plan);
    for (int32_t j = 0; folder && j < spec->job_count; j++) {
        g_autofree char *path =
            spec->jobs[j].action == ACTION_SAVE ? kept_path(folder, &spec->jobs[j]) : NULL;
        struct stat status;
        if (path && lstat(path, &status) == 0) {
            return fail_taken(path, error);
        }
    }
    return true;
}

static bool copy_files(const char *from, const char *to, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(from, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        if (!copy_to_new_file(source, target, error)) {
            return false;
        }
    }
    return listing != NULL;
}

// The copy is made beside its place and then renamed, so the folder appears whole or not at all.
static bool publish(const char *from, const char *to, GError **error) {
    g_autofree char *parent = g_path_get_dirname(to);
    g_autofree char *partial = g_build_filename(parent, ".restage-saving-XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(partial, 0777)) {
        return fail_errno(error, "cannot create %s", to);
    }
    bool published = copy_files(from, partial, error);
    if (published && renameat2(AT_FDCWD, partial, AT_FDCWD, to, RENAME_NOREPLACE) != 0) {
        published = errno == EEXIST ? fail_taken(to, error) : fail_errno(error, "cannot create %s", to);
    }
    if (!published) {
        remove_tree(partial);
    }
    return published;
}

bool outputs_publish_one(const JobSpec *save, const char *saved, const char *folder, GError **error) {
    g_autofree char *path = kept_path(folder, save);
    return publish(saved, path, error);
}

bool outputs_publish(const Scenario *scenario, const Results *results, const char *folder, GError **error) {
    const PlanSpec *spec = plan_spec(scenario->plan);
    for (int32_t j = 0; folder && j < spec->job_count; j++) {
        const char *saved = results->by_job[j] ? job_result_folder(results->by_job[j]) : NULL;
        if (saved && !outputs_publish_one(&spec->jobs[j], saved, folder, error)) {
            return false;
        }
    }
    return true;
}
