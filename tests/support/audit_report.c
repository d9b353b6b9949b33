#include "tests/support/audit_report.h"

#include <criterion/criterion.h>
#include <string.h>

static char *value_at(Tree *tree, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step && tree; step++) {
        if (YAJL_IS_ARRAY(tree) && **step == '#') {
            return g_strdup_printf("%zu", tree->u.array.len);
        }
        const size_t position = g_ascii_strtoull(*step, NULL, 10);
        if (YAJL_IS_ARRAY(tree)) {
            tree = position < tree->u.array.len ? tree->u.array.values[position] : NULL;
        } else {
            tree = yajl_tree_get(tree, (const char *[]){*step, NULL}, yajl_t_any);
        }
    }
    if (!tree || YAJL_IS_NULL(tree)) {
        return g_strdup("none");
    }
    if (YAJL_IS_NUMBER(tree)) {
        return g_strdup_printf("%g", YAJL_GET_DOUBLE(tree));
    }
    return g_strdup(YAJL_IS_STRING(tree) ? tree->u.string : YAJL_IS_TRUE(tree) ? "true" : "false");
}

void expect_json(const char *json, const char *expected) {
    g_autoptr(Tree) tree = tree_parse(json);
    g_auto(GStrv) expectations = g_strsplit(expected, " | ", 0);
    for (char **expectation = expectations; *expectation; expectation++) {
        g_auto(GStrv) sides = g_strsplit(*expectation, "=", 2);
        g_autofree char *value = value_at(tree, sides[0]);
        cr_expect_str_eq(value, sides[1], "%s, but it is %s in %.200s", *expectation, value, json);
    }
}
