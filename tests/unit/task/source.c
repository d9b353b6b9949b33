#include "engine/task/source.h"
#include "engine/data/format.h"
#include "tests/support/plans.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <zlib.h>

// Each value followed by a comma; with `marked`, each partition by a bar. On a failure, its message.
static char *read_source(const Sandbox *sandbox, const char *dataset, bool marked) {
    g_autofree char *text = g_strdup_printf("datasets: {d: %s}\njobs: [{count: d}]\n", dataset);
    g_autoptr(Scenario) scenario = scenario_from_text(text, sandbox->path);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int32_t partition = 0; partition < plan_graph(scenario->plan)->datasets[0].partitions; partition++) {
        g_autoptr(Source) source = source_open(scenario->plan, 0, partition);
        g_autoptr(Arena) arena = arena_new();
        Batch batch;
        do {
            g_autoptr(GError) error = NULL;
            if (!source_next(source, arena, &batch, &error)) {
                return g_strdup(error->message);
            }
            for (int64_t row = 0; row < batch.value.count; row++) {
                column_format(out, &batch.value, row);
                g_string_append_c(out, ',');
            }
        } while (batch.value.count > 0);
        g_string_append(out, marked ? "|" : "");
    }
    return g_strdup(out->str);
}

static void check_lines(const Sandbox *sandbox, const char *path, int partitions, const char *expected) {
    g_autofree char *dataset = g_strdup_printf("{textFile: '%s', partitions: %d}", path, partitions);
    g_autofree char *got = read_source(sandbox, dataset, false);
    cr_assert(strcmp(got, expected) == 0, "%s gives %.200s", dataset, got);
}

Test(source, slices_numbers_and_records_as_spark_does) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *numbers = read_source(sandbox, "{range: 7, partitions: 3}", true);
    cr_assert_str_eq(numbers, "0,1,|2,3,|4,5,6,|");
    g_autofree char *records = read_source(sandbox, "{parallelize: [1, null, 2.5], partitions: 5}", true);
    cr_assert_str_eq(records, "|1.0,||null,|2.5,|");
}

Test(source, lines_are_the_same_however_the_file_is_saved_or_cut) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const forms[] = {"ab\n\né c\nd\n", "ab\r\n\r\né c\r\nd\r\n", "\uFEFFab\n\né c\nd",
                                 "ab\r\ré c\r\nd\r"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        sandbox_write(sandbox, "a.txt", forms[i]);
        sandbox_write(sandbox, "b.txt", "");
        gzFile packed = gzopen(sandbox_path(sandbox, "c.txt"), "wb");
        gzputs(packed, forms[i]);
        gzclose(packed);
        sandbox_write(sandbox, "d.txt", "z");
        for (int partitions = 1; partitions < 80; partitions += partitions) {
            check_lines(sandbox, "*.txt", partitions, "ab,,é c,d,ab,,é c,d,z,");
        }
        check_lines(sandbox, "a.txt", (int)strlen(forms[i]), "ab,,é c,d,");
    }
}

Test(source, long_lines_and_many_lines_cross_reads_and_partitions) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 0; line < 30000; line++) {
        g_string_append_printf(text, "%*d\r\n", line == 20000 ? 300000 : line % 9, line);
    }
    sandbox_write(sandbox, "a.txt", text->str);
    g_auto(GStrv) lines = g_strsplit(text->str, "\r\n", -1);
    g_autofree char *expected = g_strjoinv(",", lines);
    check_lines(sandbox, "a.txt", 1, expected);
    check_lines(sandbox, "a.txt", 7, expected);
}

Test(source, unreadable_text_fails_with_its_cause) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "cut.gz", "\x1F\x8B\x08");
    check_lines(sandbox, "cut.gz", 2, "cannot read cut.gz: its gzip data is damaged or cut short");
    sandbox_write(sandbox, "wide.txt", "\xFF\xFE-N");
    g_autoptr(GError) error = NULL;
    const char *text = "datasets: {d: {textFile: wide.txt, partitions: 1}}\njobs: [{count: d}]\n";
    cr_assert_null(scenario_parse(text, "s.yaml", sandbox->path, false, &error));
    assert_contains(error->message, "s.yaml:1:26: the input 'wide.txt' is UTF-16");
}
