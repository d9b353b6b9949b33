// A temporary folder to write files in and run restage from.
#pragma once

#include <glib.h>

typedef struct {
    char *path;
} Sandbox;

Sandbox *sandbox_new(void);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

// The strings that these return live as long as the process.
const char *sandbox_path(const Sandbox *sandbox, const char *name);
const char *sandbox_write(const Sandbox *sandbox, const char *name, const char *text);
const char *sandbox_read(const Sandbox *sandbox, const char *name);
const char *text_of_file(const char *path);

typedef struct {
    int status; // 128 + the signal, if it died of one
    const char *out;
    const char *err;
} Ran;

// Runs a program with the sandbox as its working folder and its TMPDIR.
Ran sandbox_run(const Sandbox *sandbox, const char *const *argv);
#define RUN(sandbox, ...) sandbox_run((sandbox), (const char *const[]){__VA_ARGS__, NULL})
#define RESTAGE(sandbox, ...) RUN((sandbox), RESTAGE_BINARY, __VA_ARGS__)

// Runs a shell script with restage as $0. A process that takes 10 s of CPU or 1 GB of memory dies.
Ran sandbox_run_capped(const Sandbox *sandbox, const char *script);

#define assert_status(ran, expected) \
    cr_assert_eq((ran).status, (expected), "exit status %d:\n%s%s", (ran).status, (ran).out, (ran).err)
#define assert_contains(text, part) cr_assert(strstr((text), (part)), "no \"%s\" in:\n%s", (part), (text))
