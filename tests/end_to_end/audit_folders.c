// Many logs at once, in the layouts and archives that they are found in.
#include "tests/support/audit_report.h"
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// The script has the small cases as $C and the real logs as $L. In it, `run NAME ID [ATTEMPT]` prints a log
// that wastes 0.3 s of 0.5 s.
static void prepare(const Sandbox *sandbox, const char *script) {
    g_autofree char *whole =
        g_strconcat("C=$0 L=$1; run() { sed \"s/\\\"demo\\\"/\\\"$1\\\"/; "
                    "s/\\\"application_1_0001\\\"/\\\"$2\\\"${3:+,\\\"App Attempt "
                    "ID\\\":\\\"$3\\\"}/\" \"$C\"/failures-on-two-executors.jsonl; }; set -e; mkdir h; ",
                    script, NULL);
    const Ran ran = RUN(sandbox, "sh", "-c", whole, AUDIT_CASES, SPARK_LOGS);
    assert_status(ran, 0);
}

static void expect_lines(const char *out, const char *expected) {
    g_autoptr(GString) array = g_string_new(out);
    g_string_replace(g_string_truncate(array, MAX(array->len, 1) - 1), "\n", ",", 0);
    expect_json(g_string_append_c(g_string_prepend_c(array, '['), ']')->str, expected);
}

Test(audit_folders, a_history_servers_folder_is_read_as_it_lies) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prepare(sandbox,
            "cp -r \"$L\"/delete-between-jobs-rolled/eventlog_v2* h; mkdir -p h/old/er h/eventlog_v2_c "
            "h/eventlog_v2_new;"
            "cp \"$C\"/speculative-copy.jsonl h/old/er/app-1; cp -r \"$C\"/rolled-by-hour \"$C\"/one-log.tgz "
            "h/old;"
            "run a 1 | head -n 9 > h/app-2.inprogress; run a 1 > h/app-2; run b 2 | head -n 9 > "
            "h/app-3.inprogress;"
            "echo x > h/eventlog_v2_c/events_1_c; run c 3 > h/eventlog_v2_c/events_2_c.compact;"
            "echo x > h/eventlog_v2_c/events_3_c.compact.inprogress; : > h/eventlog_v2_new/events_1_new.zstd;"
            "echo x > h/.app-2.crc; echo '{}' > h/notes.json; : > h/app-4.zstd.inprogress; mkfifo h/pipe; ln "
            "-s .. h/old/loop");
    const Ran ran = RESTAGE(sandbox, "audit", "--json", "h");
    assert_status(ran, 0);
    expect_lines(
        ran.out,
        "#=7 | 0.log=h/old/er/app-1 | 0.rank=1 | 1.log=h/eventlog_v2_app-20270102071255-0000 | 2.log=h/app-2 "
        "| "
        "3.log=h/eventlog_v2_c | 3.verdict=inconclusive | 4.log=h/old/rolled-by-hour | 4.task_attempts=13 | "
        "5.log=h/app-3.inprogress | 5.verdict=inconclusive | 6.log=h/old/one-log.tgz/app | "
        "6.task_attempts=4");
    expect_json(RESTAGE(sandbox, "audit", "--json", "--summary", "h").out,
                "verdict=inconclusive | applications=7 | verdicts.pass=5 | skipped.#=3 | unreadable.#=0 | "
                "waste.losing_copy.task_seconds=60.2 | waste.task_failed.tasks=10 | "
                "advice.0.setting=spark.speculation");
    cr_expect_str_eq(RESTAGE(sandbox, "audit", "--json", "-j1", "h").out, ran.out);
    cr_expect_str_eq(RESTAGE(sandbox, "audit", "--json", "-j7", "h", "h/old/er").out, ran.out);
    expect_lines(RESTAGE(sandbox, "audit", "--json", "--top", "2", "h").out, "#=2 | 0.log=h/old/er/app-1");
}

Test(audit_folders, a_bad_file_is_named_and_stops_nothing) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prepare(sandbox, "run a 1 > h/good; echo x > h/app-20300101000000-0001; printf 'PK\\3\\4' > h/cut.zip; "
                     "ln -s nowhere h/link;"
                     "printf '\\50\\265\\57\\375xxxxxxxxxxxx' > h/bad.zstd");
    const Ran ran = RESTAGE(sandbox, "audit", "--json", "--junit", "junit.xml", "h", "absent");
    assert_status(ran, 2);
    expect_lines(ran.out, "#=1 | 0.log=h/good");
    static const char *const NAMED[] = {"h/app-20300101000000-0001", "h/cut.zip", "h/link", "h/bad.zstd",
                                        "absent"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED); i++) {
        assert_contains(ran.err, NAMED[i]);
    }
    assert_contains(sandbox_read(sandbox, "junit.xml"), "tests=\"6\" failures=\"0\" errors=\"5\"");
    const Ran text = RESTAGE(sandbox, "audit", "h");
    assert_contains(text.out, "\nerror: 4 of 5 logs could not be read\n");
    cr_expect_null(strstr(text.out, "pass"));
}

Test(audit_folders, runs_of_one_job_are_grouped_and_names_stay_out_unless_asked_for) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prepare(sandbox, "run nightly-2030-01-01 a1 1 > h/1_1; run nightly-2030-01-01 a1 2 > h/1_2; run "
                     "nightly-20300102T0300 a2 > h/2;"
                     "run nightly-9f3c2a7e-abcd-4e21 a3 > h/3; run step1 a4 > h/4; run step2 a5 > h/5");
    expect_lines(RESTAGE(sandbox, "audit", "--json", "h").out,
                 "0.attempt=1 | 0.superseded=true | 1.superseded=false | 1.group=1 | 2.group=1 | 3.group=1 | "
                 "4.group=2 | 5.group=3");
    expect_json(RESTAGE(sandbox, "audit", "--json", "--summary", "--names", "h").out,
                "applications=5 | logs=6 | groups.0.name=nightly-# | groups.0.runs=3 | "
                "groups.0.wasted_task_seconds=1.2");
    const Ran text = RESTAGE(sandbox, "audit", "--html", "page.html", "--junit", "junit.xml", "h");
    assert_contains(text.out, "group 1 (demo.py): 3 runs");
    g_autofree char *all =
        g_strconcat(text.out, text.err, RESTAGE(sandbox, "audit", "--json", "h").out,
                    sandbox_read(sandbox, "page.html"), sandbox_read(sandbox, "junit.xml"), NULL);
    cr_expect(!strstr(all, "nightly") && !strstr(all, "quokka"));
    assert_contains(RESTAGE(sandbox, "audit", "--names", "h").out, "h/2 (nightly-20300102T0300)");
    expect_json(RESTAGE(sandbox, "audit", "--names", "--json", "h/4").out, "name=step1 | user=quokka");
    expect_lines(RESTAGE(sandbox, "audit", "--redact", "--json", "h").out, "0.log=1_1");
}

Test(audit_folders, too_much_waste_fails_in_every_form) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    prepare(sandbox, "run a 1 > h/wasteful; cp \"$C\"/no-parent-ids.jsonl h/thrifty");
    const Ran allowed = RESTAGE(sandbox, "audit", "--max-waste", "60", "h");
    assert_status(allowed, 0);
    static const char *const PATHS[] = {"h", "h/wasteful"};
    for (size_t i = 0; i < G_N_ELEMENTS(PATHS); i++) {
        const Ran text = RESTAGE(sandbox, "audit", "--max-waste", "59.5%", "--junit", "junit.xml", PATHS[i]);
        assert_status(text, 1);
        assert_contains(text.out, "60.0% of task time was wasted, and the limit is 59.5%\n");
        cr_expect_null(strstr(text.out, "pass"));
        assert_contains(sandbox_read(sandbox, "junit.xml"),
                        "<failure message=\"60.0% of task time was wasted");
        expect_lines(RESTAGE(sandbox, "audit", "--max-waste", "59.5", "--json", PATHS[i]).out,
                     "0.verdict=fail");
    }
    static const char *const MISTAKES[][3] = {{"--max-waste", "lots", "percentage"},
                                              {"--top", "0", "--top takes"},
                                              {"--trace", "t", "single log"},
                                              {"--junit", "h/thrifty", "would overwrite"}};
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        const Ran ran = RESTAGE(sandbox, "audit", "h", MISTAKES[i][0], MISTAKES[i][1]);
        assert_status(ran, 2);
        assert_contains(ran.err, MISTAKES[i][2]);
    }
}

Test(audit_folders, every_packing_holds_the_same_log) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    // Databricks' files go by their Rollover Number, whatever their names.
    prepare(
        sandbox,
        "d=$(printf 'deep%.0s' $(seq 40)); mkdir $d; cp \"$C\"/rolled-by-hour/* $d; mv $d/*01-00.gz "
        "$d/eventlog-z.gz;"
        "tar czf h/gnu.tgz $d; tar cf h/pax.tar --format=pax $d; python3 -m zipfile -c h/a.zip $d;"
        "gzip -dcf $d/eventlog-z.gz $d/eventlog-2* $d/eventlog > whole; python3 -c '\n"
        "import bz2, lzma, zlib\n"
        "log = open(\"whole\", \"rb\").read()\n"
        "for name, codec in ((\"bz2\", bz2), (\"xz\", lzma), (\"deflate\", zlib)):\n"
        "    open(\"h/log.\" + name, \"wb\").write(codec.compress(log[:999]) + codec.compress(log[999:]))\n"
        "open(\"h/log.lz4\", \"wb\").write(b\"\\4\\42\\115\\30\\140\\100\\202\" + (len(log) + "
        "2**31).to_bytes(4, \"little\") + log + bytes(4))\n"
        "'; head -c 9000 h/pax.tar > cut.tar; rm $d/eventlog-2*; mv $d gap");
    static const char *const PACKED[] = {"h/gnu.tgz", "h/pax.tar",     "h/a.zip",  "h/log.bz2",
                                         "h/log.xz",  "h/log.deflate", "h/log.lz4"};
    for (size_t i = 0; i < G_N_ELEMENTS(PACKED); i++) {
        const Ran ran = RESTAGE(sandbox, "audit", "--json", PACKED[i]);
        assert_status(ran, 0);
        expect_json(ran.out, "verdict=pass | job_results.#=3 | task_attempts=13 | warnings.#=0");
    }
    expect_json(RESTAGE(sandbox, "audit", "--json", "--summary", "h").out, "verdict=pass | logs=7");
    expect_json(RESTAGE(sandbox, "audit", "--json", "gap").out,
                "verdict=inconclusive | warnings.0=the file before Rollover Number 2 is missing");
    const Ran cut = RESTAGE(sandbox, "audit", "cut.tar");
    assert_status(cut, 2);
    assert_contains(cut.err, "cut.tar: the tar is damaged or cut off");
}
