#include "faults/spark/audit/audit.h"
#include "faults/spark/log/fields.h"
#include "tests/support/audit_report.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <zip.h>
#include <zlib.h>

#define PLAIN SPARK_LOGS "kill-executor-map-stage/app-20270102070806-0000"

enum {
    PLAIN_TASKS = 17
};

static GString *read_whole(const char *path) {
    g_autofree char *bytes = NULL;
    gsize length = 0;
    cr_assert(g_file_get_contents(path, &bytes, &length, NULL), "%s", path);
    return g_string_new_len(bytes, (gssize)length);
}

static const char *write_bytes(const Sandbox *sandbox, const char *name, const char *bytes, size_t length) {
    const char *path = sandbox_path(sandbox, name);
    cr_assert(
        g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    return path;
}

// `warning` is part of one; NULL if there must be none.
static void expect_read(const char *path, int32_t least_tasks, int32_t most_tasks, const char *warning) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Audit) audit = audit_read(path, false, &error);
    cr_assert(audit, "%s", error->message);
    const SparkLog *log = audit->log;
    cr_expect(log->tasks.count >= least_tasks && log->tasks.count <= most_tasks, "%s: %d tasks", path,
              log->tasks.count);
    bool found = !warning && log->warnings.count == 0;
    for (int32_t i = 0; warning && i < log->warnings.count; i++) {
        found |= strstr(log->warnings.items[i], warning) != NULL;
    }
    cr_expect(found, "%s: %s", path, log->warnings.count > 0 ? log->warnings.items[0] : "no warning");
    cr_expect_eq(audit->judgement->violations.count, 0, "%s", path);
}

static void expect_refusal(const char *path, const char *cause) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(audit_read(path, false, &error), "%s", path);
    cr_expect_eq(error_code(error), ERROR_INPUT);
    assert_contains(error->message, cause);
}

static void add_to_zip(zipFile zip, const char *name, const char *bytes, size_t length) {
    zipOpenNewFileInZip(zip, name, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, Z_BEST_SPEED);
    zipWriteInFileInZip(zip, bytes, length);
    zipCloseFileInZip(zip);
}

Test(audit_containers, gzip_zip_and_rolling_folders_hold_the_same_log) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) log = read_whole(PLAIN);
    const size_t half = strchr(log->str + log->len / 2, '\n') + 1 - log->str;
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(sandbox_path(sandbox, "log.gz"), "a1");
        gzwrite(file, log->str + member * half, member ? log->len - half : half);
        gzclose(file);
    }
    expect_read(sandbox_path(sandbox, "log.gz"), PLAIN_TASKS, PLAIN_TASKS, NULL);

    g_autoptr(GString) packed = read_whole(sandbox_path(sandbox, "log.gz"));
    zipFile zip = zipOpen(sandbox_path(sandbox, "attempts.zip"), APPEND_STATUS_CREATE);
    add_to_zip(zip, "app_10.gz", packed->str, packed->len);
    add_to_zip(zip, "app_9", log->str, half);
    zipClose(zip, NULL);
    expect_read(sandbox_path(sandbox, "attempts.zip"), PLAIN_TASKS, PLAIN_TASKS, "several logs");

    zip = zipOpen(sandbox_path(sandbox, "rolling.zip"), APPEND_STATUS_CREATE);
    add_to_zip(zip, "eventlog_v2_app/", "", 0);
    add_to_zip(zip, "eventlog_v2_app/events_2_app", log->str + half, log->len - half);
    add_to_zip(zip, "eventlog_v2_app/events_1_app", log->str, half);
    add_to_zip(zip, "eventlog_v2_app/appstatus_app", "", 0);
    zipClose(zip, NULL);
    expect_read(sandbox_path(sandbox, "rolling.zip"), PLAIN_TASKS, PLAIN_TASKS, NULL);

    const char *folder = sandbox_path(sandbox, "rolling");
    g_mkdir(folder, 0700);
    expect_refusal(folder, "holds no event log");
    write_bytes(sandbox, "rolling/events_10_app", log->str + half, log->len - half);
    expect_read(folder, 1, PLAIN_TASKS - 1, "the file before events_10 is missing");
    write_bytes(sandbox, "rolling/events_8_app", log->str, half);
    write_bytes(sandbox, "rolling/events_9_app", log->str, half);
    write_bytes(sandbox, "rolling/events_9_app.compact", log->str, half);
    expect_read(folder, PLAIN_TASKS, PLAIN_TASKS, "events_9 is compacted");
}

Test(audit_containers, a_cut_or_damaged_file_gives_what_came_before) {
    static const char *const PACKED[] = {SPARK_LOGS "delete-one-midjob/app-20270102070717-0000.zstd",
                                         SPARK_LOGS "chain3-kill-executor/app-20270102070940-0000.lz4",
                                         SPARK_LOGS "indeterminate-abort/app-20270102070932-0000.snappy",
                                         SPARK_LOGS "task-max-failures/app-20270102071208-0000.lzf"};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(PACKED); i++) {
        g_autoptr(GString) log = read_whole(PACKED[i]);
        const size_t cut = log->len * 9 / 10;
        expect_read(write_bytes(sandbox, "cut", log->str, cut), 1, INT32_MAX,
                    "cut off inside a compressed block");
        memset(log->str + cut, 0xff, log->len - cut);
        expect_read(write_bytes(sandbox, "damaged", log->str, log->len), 1, INT32_MAX,
                    "damaged or unreadable");
    }
}

Test(audit_containers, lines_as_people_save_them_read_the_same_and_bad_ones_are_named) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(GString) log = read_whole(PLAIN);
    g_auto(GStrv) lines = g_strsplit(log->str, "\n", 0);
    g_autofree char *spaced = g_strjoinv("\r\n\r\n", lines);
    g_autofree char *plan = g_strnfill(17 * 1024 * 1024, '[');
    g_autofree char *saved = g_strconcat("\xef\xbb\xbf", spaced,
                                         "{\"Event\":\"org.apache.spark.sql.Plan\",\"x\":", plan, "\n", NULL);
    expect_read(sandbox_write(sandbox, "saved", saved), PLAIN_TASKS, PLAIN_TASKS, NULL);

    static const char *const BAD_LINES[] = {
        "{\"Event\":\"SparkListenerTaskEnd\"}", "{\"Event\":\"x\",}", "{}", "[1]",
        "{\"Event\":\"x\",\"Task Info\":[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(BAD_LINES); i++) {
        g_autofree char *text = g_strconcat(BAD_LINES[i], "\n", log->str, NULL);
        expect_read(sandbox_write(sandbox, "bad", text), PLAIN_TASKS, PLAIN_TASKS,
                    "line 1 of the log is damaged");
    }
    expect_refusal(sandbox_write(sandbox, "empty", ""), "it is empty");
    expect_refusal(sandbox_write(sandbox, "prose", "dear diary\n"), "holds no Spark event: line 1");
    expect_refusal(sandbox_write(sandbox, "wide", "\xff\xfe{"), "UTF-16");
    expect_refusal(sandbox_write(sandbox, "zip", "PK\3\4"), "the zip is damaged");
    expect_refusal(sandbox_path(sandbox, "absent"), "cannot read");
    expect_refusal(sandbox_write(sandbox, "vast",
                                 "{\"Event\":\"SparkListenerStageSubmitted\",\"Stage Info\":{\"Stage "
                                 "ID\":0,\"Number of Tasks\":2000000000}}"),
                   "limit");
}

// The scan works on blocks of 64 bytes, so each case is tried at every offset.
Test(audit_containers, the_scanner_is_not_fooled_by_strings) {
    static const char *const CASES[][2] = {
        {"\"Event\":\"[{\\\"\",\"x\":{\"y\":[\"\\\\\",\"]}\"]},\"Task Info\" : {\"z\":[{}]}}", "[{\""},
        {"\"x\":[\"\\\\\\\"]\"],\"Event\":\"\\u00e9\\n\"}", "\xc3\xa9\n"},
        {"\"x\":{\"Event\":\"inner\"},\"y\":-1.5e+3,\"z\":null,\"Event\" : \"outer\" }\r", "outer"},
        {"\"x\":[\"\\\"]}", NULL},
        {"\"x\":[[]}", NULL},
        {"\"x\":1 \"y\":2}", NULL},
        {"\"x\":maybe}", NULL},
        {"\"x\":}", NULL},
        {"\"Event\":\"\\q\"}", NULL},
        {"}{}", NULL},
        {"}}", NULL},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (int offset = 0; offset < 70; offset++) {
            g_autofree char *line = g_strdup_printf("{%*s%s", offset, "", CASES[i][0]);
            Fields fields;
            cr_assert_eq(fields_parse(line, strlen(line), FIELD_ROOT, arena, &fields), CASES[i][1] != NULL,
                         "%s", line);
            cr_assert(!CASES[i][1] || g_str_equal(field_text(&fields, FIELD_EVENT), CASES[i][1]), "%s", line);
        }
    }
}
