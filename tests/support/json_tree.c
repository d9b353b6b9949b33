#include "tests/support/json_tree.h"

#include <criterion/criterion.h>

Tree *tree_parse(const char *text) {
    Tree *tree = yajl_tree_parse(text, NULL, 0);
    cr_assert(tree, "not JSON: %.1000s", text);
    return tree;
}

Tree *tree_member(const Tree *object, const char *key) {
    Tree *member = yajl_tree_get((Tree *)object, (const char *[]){key, NULL}, yajl_t_any);
    cr_assert(member, "no '%s'", key);
    return member;
}
