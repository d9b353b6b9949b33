#include "engine/task/source.h"
#include "engine/data/format.h"
#include "tests/support/plans.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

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

// The replacements are those of Java's decoder.
Test(source, malformed_bytes_are_replaced_as_in_spark) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *const cases[][2] = {
        {"25\xB0K\nok\n\xA3!", "25\uFFFDK,ok,\uFFFD!,"},
        {"caf\xE9 \xE9\xB0 \xF0\x9F\x98\né", "caf\uFFFD \uFFFD \uFFFD,é,"},
        {"\xC0\xAF \xE0\x80\xAF \xF4\x90\x80", "\uFFFD\uFFFD \uFFFD\uFFFD\uFFFD \uFFFD\uFFFD\uFFFD,"},
        {"\xED\xA0\xBD\xED\xB8\x80 😀", "\uFFFD\uFFFD 😀,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sandbox_write(sandbox, "a.txt", cases[i][0]);
        check_lines(sandbox, "a.txt", 1, cases[i][1]);
        check_lines(sandbox, "a.txt", (int)strlen(cases[i][0]), cases[i][1]);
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

#define BYTES(text) g_string_new_len((text), sizeof(text) - 1)

static void write_bytes(const Sandbox *sandbox, const char *name, const GString *bytes) {
    cr_assert(g_file_set_contents_full(sandbox_write(sandbox, name, ""), bytes->str, (gssize)bytes->len,
                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// Spark 4.1.2 wrote these: the numbers 0 to 999, or two lines of 600,000 z's.
static GString *saved_by_spark(const char *name) {
    g_autofree char *path = g_build_filename(SOURCE_DIR, "tests/data/spark-text", name, NULL);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    cr_assert(g_file_get_contents(path, &bytes, &length, NULL));
    return g_string_new_len(bytes, (gssize)length);
}

static GString *gzipped(const Sandbox *sandbox, const GString *text) {
    gzFile file = gzopen(sandbox_path(sandbox, "packing"), "wb");
    gzwrite(file, text->str, text->len);
    gzclose(file);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    cr_assert(g_file_get_contents(sandbox_path(sandbox, "packing"), &bytes, &length, NULL));
    return g_string_new_len(bytes, (gssize)length);
}

static GString *in_zstd(const GString *text) {
    GString *packed = g_string_set_size(g_string_new(NULL), ZSTD_compressBound(text->len));
    return g_string_truncate(packed, ZSTD_compress(packed->str, packed->len, text->str, text->len, 1));
}

Test(source, hadoops_codecs_are_read_whole_or_joined_and_fail_when_cut) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (int number = 0; number < 1000; number++) {
        g_string_append_printf(text, "%d\n", number);
    }
    g_autofree char *once = g_strdelimit(g_strdup(text->str), "\n", ',');
    g_autofree char *twice = g_strconcat(once, once, NULL);
    const struct {
        const char *name;
        GString *bytes;
    } files[] = {{"a.deflate", saved_by_spark("numbers.deflate")},
                 {"a.bz2", saved_by_spark("numbers.bz2")},
                 {"a.snappy", saved_by_spark("numbers.snappy")},
                 {"a.LZ4", saved_by_spark("numbers.lz4")},
                 {"a.gz", gzipped(sandbox, text)},
                 {"a.zst", in_zstd(text)}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) bytes = files[i].bytes;
        const size_t length = bytes->len;
        write_bytes(sandbox, files[i].name, bytes);
        check_lines(sandbox, files[i].name, 3, once);
        write_bytes(sandbox, files[i].name, g_string_append_len(bytes, bytes->str, (gssize)length));
        check_lines(sandbox, files[i].name, 1, twice);
        g_autofree char *dataset = g_strdup_printf("{textFile: %s, partitions: 1}", files[i].name);
        const size_t cuts[] = {2 * length - 1, length + 6, length / 2};
        for (size_t cut = 0; cut < G_N_ELEMENTS(cuts); cut++) {
            write_bytes(sandbox, files[i].name, g_string_truncate(bytes, cuts[cut]));
            g_autofree char *got = read_source(sandbox, dataset, false);
            assert_contains(got, "data is damaged or cut short");
        }
    }
}

Test(source, a_block_may_have_several_chunks_or_none) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *line = g_strnfill(600000, 'z');
    g_autofree char *expected = g_strconcat(line, ",", line, ",", NULL);
    const char *const names[] = {"long-lines.lz4", "long-lines.snappy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GString) bytes = saved_by_spark(names[i]);
        write_bytes(sandbox, names[i], bytes);
        check_lines(sandbox, names[i], 2, expected);
        g_autoptr(GString) empty = BYTES("\0\0\0\0");
        write_bytes(sandbox, names[i], empty);
        check_lines(sandbox, names[i], 2, "");
    }
}

Test(source, a_chunk_may_hold_64_mib_and_no_more) {
    const int limit = 64 * 1024 * 1024;
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *text = g_strnfill(limit + 1, 'z');
    text[0] = '\n';
    for (int length = limit; length <= limit + 1; length++) {
        g_autoptr(GString) bytes = g_string_set_size(g_string_new(NULL), limit / 100);
        const int size = LZ4_compress_default(text, bytes->str + 8, length, (int)bytes->len - 8);
        memcpy(bytes->str, (uint32_t[]){GUINT32_TO_BE(length), GUINT32_TO_BE(size)}, 8);
        write_bytes(sandbox, "a.lz4", g_string_truncate(bytes, 8 + size));
        g_autofree char *got = read_source(sandbox, "{textFile: a.lz4, partitions: 1}", false);
        cr_expect(length == limit ? strlen(got) == (size_t)limit + 1 : strstr(got, "is damaged") != NULL);
    }
}

Test(source, what_is_not_text_is_refused_by_name) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) wide = BYTES("\xFF\xFEz\0\n\0");
    g_autoptr(GString) unmarked = BYTES("z\0y\0\n\0");
    g_autoptr(GString) packed = gzipped(sandbox, wide);
    g_autoptr(GString) noise = g_string_new(NULL);
    for (int i = 0; i < 500; i++) {
        g_string_append_c(noise, (char)(i * 89 + 40));
    }
    const struct {
        const char *name;
        GString *bytes;
        const char *refusal; // NULL if it is text after all
    } files[] = {
        {"a.gz", gzipped(sandbox, wide), "is UTF-16 once unpacked"},
        {"a.gz", gzipped(sandbox, packed), "is gzip once unpacked"},
        {"a.zst", in_zstd(unmarked), "is UTF-16, UTF-32 or binary data once unpacked"},
        {"a.zst", in_zstd(noise), "is binary data once unpacked"},
        {"a.gz", in_zstd(noise), "is zstd, but its name does not end in .zst"},
        {"a.snappy", saved_by_spark("numbers.bz2"), "is bzip2, but its name does not end in .bz2"},
        {"a.txt", saved_by_spark("numbers.deflate"), "is zlib data, but its name does not end in .deflate"},
        {"a.txt", saved_by_spark("numbers.snappy"), "is binary data"},
        {"a.lz4", BYTES("\x04\x22\x4D\x18\x64\x40\xA7"), "is LZ4 in the lz4 command's frames"},
        {"a.bz2", BYTES("a\nb\n"), "is not the bzip2 data that its name says"},
        {"a.gz", BYTES("a\nb\n"), NULL},
        {"a.gz", BYTES("\0\0\0\0\0\0\0\0\0\0\0\0"), "is neither text nor the gzip data"},
        {"a.GZ", BYTES("\x1F"), "is neither text nor the gzip data"},
        {"hive", BYTES("x\001y\001z\002w\003v\nx\001\001\001\n"), NULL},
        {"latin-1", BYTES("\xE9t\xE9 \xE0 l'h\xF4tel, d\xE9j\xE0\n"), NULL},
        {"crashed", BYTES("up\n\0\0\0\0\0\0\0\0up \033[1magain\n"), NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) bytes = files[i].bytes;
        write_bytes(sandbox, files[i].name, bytes);
        g_autofree char *text = g_strdup_printf(
            "datasets: {d: {textFile: %s, partitions: 1}}\njobs: [{count: d}]\n", files[i].name);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario = scenario_parse(text, "s.yaml", sandbox->path, false, &error);
        cr_expect(files[i].refusal ? error && strstr(error->message, files[i].refusal) : scenario != NULL,
                  "case %zu: %s", i, error ? error->message : "read");
    }
}
