// JSON as tests read it: with yajl's own tree, which shares no code with restage's reader.
#pragma once

#include <glib.h>
#include <yajl/yajl_tree.h>

typedef struct yajl_val_s Tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, yajl_tree_free)

// Both fail the test where they would be NULL.
Tree *tree_parse(const char *text);
Tree *tree_member(const Tree *object, const char *key);
