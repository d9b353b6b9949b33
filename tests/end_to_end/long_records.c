// Hot keys and records of many items, over several batches, against results worked out a row at a time.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    ROWS = 9000,
    RISING_ROWS = 700, // the values rise for this long, then start again a little higher
};

static void surround(GString *acc, const char *value) {
    g_string_append(g_string_prepend(g_string_prepend(acc, "<"), value), ">");
}

static void append_unless_it_has_a_seven(GString *acc, const char *value) {
    g_string_append(acc, strchr(value, '7') ? "" : value);
}

static void keep_greatest(GString *acc, const char *value) {
    if (strcmp(value, acc->str) > 0) {
        g_string_assign(acc, value);
    }
}

static void shift_in_last_digit(GString *acc, const char *value) {
    g_string_append(g_string_erase(acc, 0, 1), value + strlen(value) - 1);
}

static const struct {
    const char *with; // of a._2 and b._2
    void (*step)(GString *acc, const char *value);
} FOLDS[] = {
    {"concat(b._2, concat('<', a._2), '>')", surround},
    {"if(contains(b._2, '7'), a._2, concat(a._2, b._2))", append_unless_it_has_a_seven},
    {"if(a._2 < b._2, b._2, a._2)", keep_greatest},
    {"concat(substring(a._2, 2), right(b._2, 1))", shift_in_last_digit},
};

static void append_expected(GString *expected, size_t fold, int key, int keys) {
    g_autoptr(GString) acc = NULL;
    for (int row = key; row < ROWS; row += keys) {
        g_autofree char *value = g_strdup_printf("%d", 1000 + row % RISING_ROWS + row / 20);
        if (acc) {
            FOLDS[fold].step(acc, value);
        } else {
            acc = g_string_new(value);
        }
    }
    g_string_append_printf(expected, "[%d, [%d, '%s']],", key, ROWS / keys, acc->str);
}

Test(long_records, hot_keys_fold_from_left_to_right) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t fold = 0; fold < G_N_ELEMENTS(FOLDS); fold++) {
        for (int keys = 1; keys <= 9; keys *= 3) {
            g_autoptr(GString) text = g_string_new(NULL);
            g_string_printf(text,
                            "datasets:\n"
                            "  ids: {range: %d, partitions: 1}\n"
                            "  pairs: {map: ids, key: value %% %d, value: '(1, cast(1000 + value %% %d + "
                            "value div 20 as string))'}\n"
                            "  folded: {reduceByKey: pairs, with: \"(a._1 + b._1, %s)\"}\n"
                            "jobs: [collect: folded]\nexpect:\n  results: [[",
                            ROWS, keys, RISING_ROWS, FOLDS[fold].with);
            for (int key = 0; key < keys; key++) {
                append_expected(text, fold, key, keys);
            }
            const Ran ran = RESTAGE(sandbox, "run",
                                    sandbox_write(sandbox, "fold.yaml", g_string_append(text, "]]\n")->str));
            assert_status(ran, 0);
        }
    }
}

// The record 0 has an item, but never reaches the division. The record 1 would fail, but has no items.
Test(long_records, each_item_sees_its_own_record) {
    static const int64_t SIZES[] = {3, 5000, 4096, 2, 2048, 7000};
    int64_t total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SIZES); i++) {
        for (int64_t item = 1; item <= SIZES[i]; item++) {
            total += item * (100000 / (SIZES[i] * (SIZES[i] - 1)) + SIZES[i]);
        }
    }
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *text =
        g_strdup_printf("datasets:\n"
                        "  sizes: {parallelize: [3, 0, 1, 5000, 4096, 2, 2048, 7000], partitions: 1}\n"
                        "  items:\n"
                        "    flatMap: sizes\n"
                        "    explode: if(value = 1, null, sequence(least(value, 1), value))\n"
                        "    value: if(item = 0, 0, item * (100000 div (value * (value - 1)) + value))\n"
                        "jobs: [{reduce: items, with: a + b}]\nexpect: {results: [%" G_GINT64_FORMAT "]}\n",
                        total);
    const Ran ran = RESTAGE(sandbox, "run", sandbox_write(sandbox, "items.yaml", text));
    assert_status(ran, 0);
}
