#include "engine/base/files.h"
#include "engine/base/text.h"
#include "scenarios/runner/cli/command.h"

#include <sys/stat.h>

static const char STARTER[] =
    "name: a deleted map output is recomputed alone\n"
    "\n"
    "# Each executor is a real process. Try `recovery: executor`, which is what Spark does.\n"
    "cluster: {executors: 3, recovery: precise}\n"
    "\n"
    "# A dataset is one operator, named after Spark's RDD API, over records with a key and a value.\n"
    "# For your own data: {textFile: logs/, partitions: 8}\n"
    "datasets:\n"
    "  numbers: {range: 1000, partitions: 8}\n"
    "  pairs:   {map: numbers, key: \"value % 4\", value: \"1\"}\n"
    "  counts:  {reduceByKey: pairs, with: \"a + b\", partitions: 4}\n"
    "\n"
    "# `restage plan` shows the stages: `pairs` writes the shuffle, and `job0` reads it.\n"
    "jobs:\n"
    "  - collect: counts\n"
    "\n"
    "# A fault strikes at a logical moment, so every run is the same. Others to try:\n"
    "#   - kill_task: {stage: pairs, partitions: [1], point: before_commit}\n"
    "#   - drop_fetch: {stage: pairs, partitions: [2], times: 2}\n"
    "#   - kill_executor: 1\n"
    "#     at: {stage_done: pairs}\n"
    "faults:\n"
    "  - delete_output: {stage: pairs, partitions: [3]}\n"
    "    at: {stage_done: pairs}\n"
    "\n"
    "# The oracle judges every run, and compares its result with a run without faults. This adds to that.\n"
    "expect:\n"
    "  recomputed: {pairs: [3]}\n"
    "  results:\n"
    "    - [[0, 250], [1, 250], [2, 250], [3, 250]]\n";

// The comment by which editors find the schema, if this restage is an installed one.
static char *schema_comment(void) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *schema =
        program ? g_canonicalize_filename("../../share/restage/scenario.schema.json", program) : NULL;
    g_autofree char *address =
        schema && g_file_test(schema, G_FILE_TEST_EXISTS) ? g_filename_to_uri(schema, NULL, NULL) : NULL;
    return address ? g_strdup_printf("# yaml-language-server: $schema=%s\n", address) : g_strdup("");
}

static bool write_starter(const char *path, GError **error) {
    struct stat status;
    if (lstat(path, &status) == 0) {
        return fail_input(error, "%s already exists; name a new file", path);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return fail_input(error, "there is no folder %s", folder);
    }
    g_autofree char *comment = schema_comment();
    g_autofree char *text = g_strconcat(comment, STARTER, NULL);
    return write_new_file(path, text, strlen(text), error);
}

ExitStatus command_init(int argc, char **argv) {
    const CommandLine line = {
        .usage = "[FILE]",
        .summary =
            "Writes a commented starter scenario to FILE, by default scenario.yaml. It never overwrites.",
        .options = (const GOptionEntry[]){{0}},
        .most = 1};
    g_auto(GStrv) operands = NULL;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, argc, argv, &operands, &error)) {
        return report_error(error);
    }
    const char *path = operands ? operands[0] : "scenario.yaml";
    if (!write_starter(path, &error)) {
        return report_error(error);
    }
    g_autofree char *quoted = g_shell_quote(path);
    print_text(stdout, "Wrote %s. Next: restage run %s\n", path, operands ? quoted : path);
    return EXIT_PASSED;
}
