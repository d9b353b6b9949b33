// Typed reading of a document. The first mistake is kept and reading goes on with harmless values, so callers
// check for it only before they use a result as an index. A NULL node is one that was left out.
#pragma once

#include "scenarios/runner/load/document.h"

typedef struct {
    Arena *arena;
    GError *error;
} Reader;

// A NULL-terminated list.
typedef const char *const *Names;
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Node *const *nodes;
    int32_t count;
} Nodes;

void reader_fail(Reader *reader, const Located *place, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Hands the mistake over, and returns whether there was none.
bool reader_finish(Reader *reader, GError **error);

// Says that the node is not what it should be: `wanted` is "a whole number" or the like.
void reader_fail_kind(Reader *reader, const Node *node, const char *wanted);
// Says that `name` is no known `what`, with the nearest name and all of them. `known` may have NULL gaps.
void reader_fail_unknown(Reader *reader, const Located *name, const char *what, Names known, size_t count);

size_t count_names(Names names);

// The entries of a map; null is an empty one.
Nodes read_entries(Reader *reader, const Node *map);
// The items of a list; null is an empty one, and anything else a list of one.
Nodes read_items(Reader *reader, const Node *list);
// The one item of a list of one, or else the node itself.
const Node *only_item(const Node *node);

// Checks that `map` is one, with no key beyond these. `owner` is "cluster" or the like.
void allow_keys(Reader *reader, const Node *map, const char *owner, Names keys);
const Node *require_key(Reader *reader, const Node *map, const char *owner, const char *key);
// The entry of `map` whose key is one of `names`, such as a dataset's operator. There must be exactly one;
// `others` are the keys that are never a slip for it. Gives its index, or NONE.
int32_t read_leading_key(Reader *reader, const Node *map, const char *what, Names names, size_t count,
                         Names others, const Node **entry);

Located read_text(Reader *reader, const Node *node);
Located read_expression(Reader *reader, const Node *node);
bool read_bool(Reader *reader, const Node *node, bool fallback);
// The same for a key that takes other words too; `wanted` lists them all.
bool read_flag(Reader *reader, const Node *node, const char *wanted, bool fallback);
int64_t read_integer(Reader *reader, const Node *node, int64_t least, int64_t most, int64_t fallback);
int32_t read_count(Reader *reader, const Node *node, int32_t least, int32_t most, int32_t fallback);
int64_t read_bytes(Reader *reader, const Node *node, int64_t least, int64_t fallback);
int32_t read_choice(Reader *reader, const Node *node, const char *what, Names names, size_t count,
                    int32_t fallback);
// A number below `count`, or NONE. "`owner` has no `what` 8".
int32_t read_index(Reader *reader, const Node *node, const char *owner, const char *what, int32_t count);
Value read_scalar(Reader *reader, const Node *node);
