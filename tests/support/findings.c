#include "tests/support/findings.h"

#include <criterion/criterion.h>

Tree *parse_report(const Ran *ran) {
    cr_assert_str_not_empty(ran->out, "no report:\n%s", ran->err);
    return tree_parse(ran->out);
}

Tree *only_finding(const Ran *ran, Tree *report) {
    assert_status(*ran, 1);
    cr_assert_eq(tree_member(report, "findings")->u.array.len, 1, "%s", ran->out);
    Tree *finding = tree_member(report, "findings")->u.array.values[0];
    cr_assert(YAJL_IS_TRUE(tree_member(finding, "confirmed")), "%s", ran->out);
    return finding;
}

const char *finding_text(const Tree *finding, const char *key) {
    return tree_member(finding, key)->u.string;
}
