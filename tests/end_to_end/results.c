#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

static const char DATASETS[] =
    "datasets:\n"
    "  none: {range: 0, partitions: 2}\n"
    "  ids: {range: 3000, partitions: 3}\n"
    "  few: {filter: ids, where: value % 1000 = 0}\n"
    "  huge: {mapValues: few, value: '4611686018427387904'}\n"
    "  words: {map: ids, key: value % 2, value: 'if(value % 3 = 0, null, string(value))'}\n"
    "  firsts: {reduceByKey: words, with: 'least(a, b)'}\n"
    "  tenths: {map: ids, key: value % 2, value: value / 10}\n"
    "  sums: {reduceByKey: tenths, with: a + b}\n";

Test(results, are_put_together_from_their_parts_or_abort_with_the_cause) {
    const struct {
        const char *rest;
        int status;
        const char *output;
    } cases[] = {
        {"jobs: [{reduce: none, with: a + b}]", 1, "cannot reduce an empty collection"},
        {"jobs: [{reduce: huge, with: a + b}]", 1, "integer overflow"},
        {"jobs: [{collect: ids}]\ncluster: {max_result_size: 20KiB}", 1, "max_result_size"},
        {"jobs: [{reduce: few, with: a - b}, {count: none}]", 0, "\"results\":[-3000,0]"},
        {"jobs: [{take: few, n: 2}, {take: none, n: 1}]", 0, "\"results\":[[[null,0],[null,1000]],[]]"},
        {"jobs: [{collect: firsts}]\nexpect: {results: [[[1, '1'], [0, '10']]]}", 0, "\"pass\""},
        {"jobs: [{collect: firsts}]\nexpect: {results: [[[1, 1], [0, 10]]]}", 1, "expected [0,10], got"},
        {"jobs: [{collect: sums}, {saveAsTextFile: sums, path: out}]\n"
         "faults: [{force_spill: {stage: tenths, every: 7}}]\n"
         "expect: {results: [[[0, 224850], [1, 225000]], null]}",
         0, "\"same-result\":\"held\""},
    };
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(DATASETS, cases[i].rest, "\n", NULL);
        const Ran ran = RESTAGE(sandbox, "run", "--json", sandbox_write(sandbox, "s.yaml", text));
        assert_status(ran, cases[i].status);
        assert_contains(ran.out, cases[i].output);
    }
}
