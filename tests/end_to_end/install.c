#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

static const char SCHEMA[] = SOURCE_DIR "/scenarios/scenario.schema.json";

// Root becomes nobody, who may not be able to read the checkout, so the script goes in as text.
static void use_as_ordinary_user(const Sandbox *sandbox, const char *prefix) {
    const char *script = text_of_file(SOURCE_DIR "/tests/install/installed.sh");
    g_autoptr(Sandbox) home = sandbox_new();
    cr_assert_eq(chmod(sandbox->path, 0755), 0);
    const char *const command[] = {"setpriv",
                                   "--reuid=65534",
                                   "--regid=65534",
                                   "--clear-groups",
                                   "bash",
                                   "-xc",
                                   script,
                                   "installed.sh",
                                   sandbox_path(sandbox, prefix),
                                   NULL};
    const bool root = geteuid() == 0;
    cr_assert(!root || chown(home->path, 65534, 65534) == 0);
    const Ran ran = sandbox_run(home, root ? command : command + 4);
    assert_status(ran, 0);
}

// One way builds the shipped example, which then runs; the other has only to link.
static void build_against_library(const Sandbox *sandbox, const char *prefix) {
    static const char SCRIPT[] = "cmake -S $0/share/restage/examples/library -B by-cmake "
                                 "-DCMAKE_PREFIX_PATH=$0 && cmake --build by-cmake\n"
                                 "export PKG_CONFIG_PATH=$(dirname $(find $0 -name restage.pc))\n"
                                 "cc $0/share/restage/examples/library/*.c -DEXAMPLE=0 $(pkg-config --cflags "
                                 "--libs restage criterion)\n"
                                 "./a.out --list\n"
                                 "by-cmake/recovery_test\n"
                                 "nm -D --defined-only $(find $0 -name librestage.so) | grep -v ' restage_' "
                                 "|| echo nothing else exported";
    // Criterion would take the example for one of this binary's own test processes.
    const Ran ran = RUN(sandbox, "env", "-u", "BXFI_MAP", "sh", "-ec", SCRIPT, sandbox_path(sandbox, prefix));
    assert_status(ran, 0);
    assert_contains(ran.err, "Passing: 2 | Failing: 0");
    assert_contains(ran.out, "nothing else exported");
}

// One test for both, since both write to the build folder.
Test(install, the_installed_and_the_packaged_command_work_for_an_ordinary_user) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RUN(sandbox, "cmake", "--install", BUILD_DIR, "--prefix", sandbox_path(sandbox, "installed"));
    assert_status(ran, 0);
    use_as_ordinary_user(sandbox, "installed");
    build_against_library(sandbox, "installed");

    ran = RUN(sandbox, "cpack", "--config", BUILD_DIR "/CPackConfig.cmake", "-B", sandbox->path);
    assert_status(ran, 0);
    ran = RUN(sandbox, "sh", "-c",
              "dpkg-deb --extract restage_*.deb unpacked && dpkg-deb --field restage_*.deb");
    assert_status(ran, 0);
    assert_contains(ran.out, "libyaml-0-2");
    use_as_ordinary_user(sandbox, "unpacked/usr");
}

Test(install, init_never_overwrites) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "scenario.yaml", "mine");
    Ran ran = RESTAGE(sandbox, "init");
    assert_status(ran, 2);
    assert_contains(ran.err, "scenario.yaml already exists");
    cr_assert_str_eq(sandbox_read(sandbox, "scenario.yaml"), "mine");
    ran = RESTAGE(sandbox, "init", "missing/first.yaml");
    assert_status(ran, 2);
}

static Ran check_schema(const Sandbox *sandbox, const char *schema, const char *folder) {
    return RUN(sandbox, "/usr/bin/python3", SOURCE_DIR "/tests/install/schema.py", RESTAGE_BINARY, schema,
               folder);
}

Test(install, the_schema_fits_the_shipped_scenarios_and_the_loader) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const Ran ran = check_schema(sandbox, SCHEMA, SOURCE_DIR "/scenarios");
    assert_status(ran, 0);
}

Test(install, a_schema_that_has_drifted_is_caught) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    Ran ran = RESTAGE(sandbox, "init");
    assert_status(ran, 0);
    g_autoptr(GString) drifted = g_string_new(RUN(sandbox, "cat", SCHEMA).out);
    cr_assert_eq(g_string_replace(drifted, "\"executors\"", "\"workers\"", 0), 1);
    ran = check_schema(sandbox, sandbox_write(sandbox, "schema.json", drifted->str), sandbox->path);
    assert_status(ran, 1);
    assert_contains(ran.err, "differ on ['executors', 'workers']");
    assert_contains(ran.err, "scenario.yaml: ['cluster']");
}
