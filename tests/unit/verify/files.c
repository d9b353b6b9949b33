#include "engine/base/files.h"
#include "scenarios/runner/spark/verify/parquet.h"
#include "scenarios/runner/spark/verify/written.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static void put(const Sandbox *sandbox, const char *name, const char *text) {
    g_autofree char *folder = g_path_get_dirname(sandbox_path(sandbox, name));
    g_mkdir_with_parents(folder, 0700);
    cr_assert(g_file_set_contents(sandbox_path(sandbox, name), text, -1, NULL));
}

static bool exists(const Sandbox *sandbox, const char *name) {
    return g_file_test(sandbox_path(sandbox, name), G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static Backup *backup_in(const Sandbox *sandbox) {
    g_mkdir(sandbox_path(sandbox, "kept"), 0700);
    return backup_new(sandbox_path(sandbox, "kept"), NULL);
}

#define KEEP(name) cr_assert(backup_keep(backup, sandbox_path(sandbox, (name)), NULL))

Test(backup, undoes_every_kind_of_change_and_nothing_else) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    put(sandbox, "table/old/part-0", "old rows");
    put(sandbox, "log", "one\n");
    put(sandbox, "file", "a file");
    chmod(sandbox_path(sandbox, "log"), 0640);
    g_autoptr(Backup) backup = backup_in(sandbox);
    KEEP("table");
    KEEP("log");
    KEEP("file");
    KEEP("new/deep/part-0");
    remove_tree(sandbox_path(sandbox, "table"));
    remove_tree(sandbox_path(sandbox, "file"));
    put(sandbox, "table/part-1", "new rows");
    put(sandbox, "log", "one\ntwo\n");
    put(sandbox, "file/inside", "now a folder");
    put(sandbox, "new/deep/part-0", "rows");
    put(sandbox, "bystander", "somebody else's");

    cr_assert(backup_restore(backup, NULL));
    cr_expect_str_eq(sandbox_read(sandbox, "table/old/part-0"), "old rows");
    cr_expect_str_eq(sandbox_read(sandbox, "log"), "one\n");
    cr_expect_str_eq(sandbox_read(sandbox, "file"), "a file");
    cr_expect(!exists(sandbox, "table/part-1") && !exists(sandbox, "new") && exists(sandbox, "bystander"));
    GStatBuf status;
    cr_assert_eq(g_stat(sandbox_path(sandbox, "log"), &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0640);
}

Test(backup, a_folder_kept_late_does_not_bring_back_earlier_changes) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    put(sandbox, "out/old", "old");
    g_autoptr(Backup) backup = backup_in(sandbox);
    KEEP("out/appended");
    put(sandbox, "out/appended", "new");
    KEEP("out");
    remove_tree(sandbox_path(sandbox, "out"));
    cr_assert(backup_restore(backup, NULL));
    cr_expect(exists(sandbox, "out/old") && !exists(sandbox, "out/appended"));
}

Test(backup, follows_a_link_that_is_written_through_and_no_other) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    put(sandbox, "real/old", "old");
    put(sandbox, "precious/file", "precious");
    cr_assert_eq(symlink("real", sandbox_path(sandbox, "out")), 0);
    g_autoptr(Backup) backup = backup_in(sandbox);
    KEEP("out");
    put(sandbox, "out/new", "new");
    cr_assert_eq(symlink("../precious", sandbox_path(sandbox, "out/made")), 0);
    cr_assert(backup_restore(backup, NULL));
    cr_expect(g_file_test(sandbox_path(sandbox, "out"), G_FILE_TEST_IS_SYMLINK));
    cr_expect(exists(sandbox, "real/old") && !exists(sandbox, "real/new") && !exists(sandbox, "real/made"));
    cr_expect(exists(sandbox, "precious/file"));
}

Test(backup, refuses_a_folder_that_holds_its_copies) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Backup) backup = backup_in(sandbox);
    g_autoptr(GError) error = NULL;
    cr_assert_not(backup_keep(backup, sandbox->path, &error));
    assert_contains(error->message, "--scratch");
}

static const Table *read_output(Arena *arena, const Sandbox *sandbox) {
    g_autofree char *out = resolved_path(sandbox_path(sandbox, "out"));
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GHashTable) outputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_spark = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(changed, out);
    g_hash_table_add(outputs, out);
    Tables tables = {0};
    cr_assert(written_read(arena, (WrittenPaths){changed, outputs, by_spark}, &tables, NULL));
    cr_assert_eq(tables.count, 1);
    remove_tree(out);
    return tables.items[0];
}

Test(written, files_are_rows_whatever_their_names_order_and_last_digits) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Arena) arena = arena_new();
    put(sandbox, "out/a.csv", "id,mean\n1,0.30000000000000004\n2,7.5\n");
    put(sandbox, "out/_SUCCESS", "a manifest");
    const Table *right = read_output(arena, sandbox);
    put(sandbox, "out/x.csv", "id,mean\r\n2,7.5\r\n");
    put(sandbox, "out/y.csv", "id,mean\n1,0.3");
    const Table *same = read_output(arena, sandbox);
    put(sandbox, "out/a.csv", "id,mean\n1,0.3\n2,7.5\n2,7.5\n");
    const Table *doubled = read_output(arena, sandbox);
    put(sandbox, "out/a.csv", "id,mean\n1,0.3\n2,7.6\n");
    const Table *changed = read_output(arena, sandbox);

    cr_expect_null(table_compare(arena, (TableVersions){right, .faulted = same}).text);
    assert_contains(table_compare(arena, (TableVersions){right, .faulted = doubled}).text,
                    "lost and 1 doubled");
    cr_expect_not_null(table_compare(arena, (TableVersions){right, .faulted = changed}).text);
}

Test(written, a_parquet_footer_gives_the_rows_and_a_cut_one_nothing) {
    // Version 1; a schema of one element, named "s", with one child; 300 rows.
    static const char BYTES[] =
        "PAR1\x15\x02\x19\x1c\x48\x01s\x15\x02\x00\x16\xd8\x04\x00\x0e\x00\x00\x00PAR1";
    for (size_t skipped = 0; skipped < sizeof BYTES - 1; skipped++) {
        FILE *file = fmemopen((char *)BYTES + skipped, sizeof BYTES - 1 - skipped, "r");
        cr_expect_eq(parquet_row_count(file), skipped <= strlen("PAR1") ? 300 : -1, "%zu", skipped);
        fclose(file);
    }
}
