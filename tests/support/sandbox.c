#include "tests/support/sandbox.h"

#include "engine/base/files.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/wait.h>

Sandbox *sandbox_new(void) {
    Sandbox *sandbox = g_new(Sandbox, 1);
    sandbox->path = g_dir_make_tmp("sandbox-XXXXXX", NULL);
    cr_assert_not_null(sandbox->path);
    return sandbox;
}

void sandbox_free(Sandbox *sandbox) {
    remove_tree(sandbox->path);
    g_free(sandbox->path);
    g_free(sandbox);
}

static const char *keep(char *text) {
    const char *kept = g_intern_string(text);
    g_free(text);
    return kept;
}

const char *sandbox_path(const Sandbox *sandbox, const char *name) {
    return keep(g_build_filename(sandbox->path, name, NULL));
}

const char *sandbox_write(const Sandbox *sandbox, const char *name, const char *text) {
    const char *path = sandbox_path(sandbox, name);
    g_autofree char *folder = g_path_get_dirname(path);
    cr_assert_eq(g_mkdir_with_parents(folder, 0700), 0);
    remove(path); // GLib 2.74 would not truncate it
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

const char *text_of_file(const char *path) {
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return keep(text);
}

const char *sandbox_read(const Sandbox *sandbox, const char *name) {
    return text_of_file(sandbox_path(sandbox, name));
}

Ran sandbox_run(const Sandbox *sandbox, const char *const *argv) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", sandbox->path, true);
    environment = g_environ_unsetenv(environment, "GITHUB_ACTIONS");
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(sandbox->path, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                           &err, &status, NULL),
              "cannot start %s", argv[0]);
    return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), keep(out), keep(err)};
}

Ran sandbox_run_capped(const Sandbox *sandbox, const char *script) {
#ifdef UNDER_SANITIZER // which reserves terabytes, and is many times slower
    const char *caps = "";
#else
    const char *caps = "ulimit -t 10; ulimit -d 1000000; ";
#endif
    g_autofree char *capped = g_strconcat(caps, script, NULL);
    return sandbox_run(sandbox, (const char *const[]){"sh", "-c", capped, RESTAGE_BINARY, NULL});
}
