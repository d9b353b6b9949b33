// Joins whose groups, and whose runs of one key, cross the ends of batches and of spills.
#include "tests/support/sandbox.h"

#include <criterion/criterion.h>

// Row r has the key r * step % keys, or 0 if it is among the first `hot`.
typedef struct {
    int rows, step, keys, hot;
} Side;

typedef struct {
    const char *name;
    bool keeps_left, keeps_right;
} Kind;

static int key_of(Side side, int row) {
    return row < side.hot ? 0 : row * side.step % side.keys;
}

static char *key_expression(Side side, const char *wrapper) {
    g_autofree char *number =
        g_strdup_printf("if(value < %d, 0, value * %d %% %d)", side.hot, side.step, side.keys);
    GString *text = g_string_new(wrapper);
    g_string_replace(text, "K", number, 0);
    return g_string_free(text, false);
}

static int64_t *weights_by_key(Side side, int keys) {
    int64_t *weights = g_new0(int64_t, keys);
    for (int row = 0; row < side.rows; row++) {
        weights[key_of(side, row)] += row + 2;
    }
    return weights;
}

// The sum over all pairs of (key + 1) * (left + 2) * (right + 2), where a missing side counts as -1.
static int64_t expected_sum(Kind kind, Side left, Side right) {
    const int keys = MAX(left.keys, right.keys);
    g_autofree int64_t *lefts = weights_by_key(left, keys);
    g_autofree int64_t *rights = weights_by_key(right, keys);
    int64_t sum = 0;
    for (int key = 0; key < keys; key++) {
        sum += (key + 1) * (lefts[key] ? lefts[key] : kind.keeps_right && rights[key]) *
               (rights[key] ? rights[key] : kind.keeps_left && lefts[key]);
    }
    return sum;
}

Test(joins, every_kind_gives_each_pair_once) {
    static const Kind KINDS[] = {{"join", false, false},
                                 {"leftOuterJoin", true, false},
                                 {"rightOuterJoin", false, true},
                                 {"fullOuterJoin", true, true}};
    static const Side SIDES[][2] = {
        {{20000, 6, 9000, 7000}, {3000, 1, 3000, 0}}, // many to one
        {{5000, 4, 8000, 3}, {12000, 6, 9000, 5000}}, // a few to a group of several batches
        {{3000, 1, 3000, 0}, {9000, 3, 9000, 0}},     // the left ends first
        {{9000, 2, 9000, 0}, {4000, 1, 5, 0}},        // the right does
        {{0, 1, 1, 0}, {5000, 1, 2, 0}},              // an empty side
        {{5000, 1, 2, 0}, {0, 1, 1, 0}},
    };
    // Each makes a key of the number K, and gets the number back.
    static const char *const KEYS[][2] = {{"K", "key"},
                                          {"cast(K as string)", "cast(key as bigint)"},
                                          {"if(K = 0, null, K)", "coalesce(key, 0)"},
                                          {"(K, 1)", "key._1"}};
    g_autoptr(Sandbox) sandbox = sandbox_new();
    for (size_t s = 0; s < G_N_ELEMENTS(SIDES); s++) {
        for (size_t k = 0; k < G_N_ELEMENTS(KEYS); k++) {
            const Side left = SIDES[s][0];
            const Side right = SIDES[s][1];
            g_autofree char *left_key = key_expression(left, KEYS[k][0]);
            g_autofree char *right_key = key_expression(right, KEYS[k][0]);
            for (size_t j = 0; j < G_N_ELEMENTS(KINDS); j++) {
                g_autofree char *scenario = g_strdup_printf(
                    "cluster: {executors: 1, memory: %s}\n"
                    "datasets:\n"
                    "  ids: {range: 20000, partitions: 2}\n"
                    "  some: {filter: ids, where: 'value < %d'}\n"
                    "  others: {filter: ids, where: 'value < %d'}\n"
                    "  left: {map: some, key: '%s'}\n"
                    "  right: {map: others, key: '%s'}\n"
                    "  joined: {%s: [left, right], partitions: 1}\n"
                    "  terms: {map: joined, value: '(%s + 1) * (coalesce(value._1, -1) + 2) * "
                    "(coalesce(value._2, -1) + 2)'}\n"
                    "  zero: {map: ids, key: '%s', value: '0'}\n"
                    "  all: {union: [terms, zero]}\n"
                    "jobs: [{reduce: all, with: 'a + b'}]\n"
                    "expect: {results: [%" G_GINT64_FORMAT "]}\n",
                    (s + k + j) % 2 ? "256MiB" : "300KiB", left.rows, right.rows, left_key, right_key,
                    KINDS[j].name, KEYS[k][1], left_key, expected_sum(KINDS[j], left, right));
                sandbox_write(sandbox, "join.yaml", scenario);
                const Ran ran = RESTAGE(sandbox, "run", "join.yaml");
                assert_status(ran, 0);
            }
        }
    }
}
