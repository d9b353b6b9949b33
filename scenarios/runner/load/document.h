// A YAML document as a tree that remembers where each part was written. To change a scenario, parse its
// `text`, edit the tree and write it out. Every node lives in the arena that it was made in.
#pragma once

#include "engine/plan/spec.h"

// Text copied from a web page often has these, and they look just like spaces.
#define NO_BREAK_SPACE "\u00a0"
#define NO_BREAK_SPACE_ADVICE "; the file has a no-break space (U+00A0), which YAML does not take for a space"

typedef enum {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    bool quoted;   // a string, whatever it looks like
    Located place; // `text` is a scalar's text, and NULL otherwise
    Located key;   // of an entry in a map
    ARENA_LIST(Node *) children;
};

// Aliases and merge keys are expanded. `label` stands for the file's name in errors.
Node *document_parse(const char *bytes, size_t length, const char *label, Arena *arena, GError **error);
Node *document_read(const char *path, Arena *arena, GError **error);

// Laid out as scenarios are by hand: a line for each dataset, job and moment. It parses to an equal tree.
void document_write(GString *out, const Node *root);
// On one line, with no newline.
void node_write(GString *out, const Node *node);

Node *node_new_string(Arena *arena, const char *text); // copies it; quoted if it looks like anything else
Node *node_new_integer(Arena *arena, int64_t value);
Node *node_new_bool(Arena *arena, bool value);
Node *node_new_list(Arena *arena);
Node *node_new_integers(Arena *arena, const int32_t *values, int32_t count);
Node *node_new_map(Arena *arena);
Node *node_copy(Arena *arena, const Node *node); // shares nothing with the original

// NULL if there is no such entry, or if `map` is NULL or not a map.
Node *node_get(const Node *map, const char *key);
// These return `value`, which must be in no other list or map. node_set replaces an entry with that key,
// keeping its position; node_add is for a key known to be new, and takes constant time.
Node *node_set(Arena *arena, Node *map, const char *key, Node *value);
Node *node_add(Arena *arena, Node *map, const char *key, Node *value);
Node *node_append(Arena *arena, Node *list, Node *value);
void node_remove(Node *map, const char *key); // if it is there

// What a scalar means, by YAML 1.2's core schema. False for an integer that does not fit in 64 bits.
bool node_scalar_value(const Node *scalar, Value *value);
bool node_is_null(const Node *node);

typedef struct {
    int64_t nodes;
    int64_t bytes; // of keys and scalars
    int32_t depth;
} NodeSize;
NodeSize node_size(const Node *node);

// Refuses a map, at any depth, that has a key twice or one that is too long.
bool node_check_keys(const Node *node, GError **error);

// Puts `folder` before each relative textFile path, for a scenario that is to be read from somewhere else.
// `home` is the folder that they are relative to now.
void document_rebase_inputs(Arena *arena, Node *root, const char *home, const char *folder);
