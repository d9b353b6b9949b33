// From a file as written to the plain documents that it stands for: includes, then --set, then the matrix.
#pragma once

#include "scenarios/runner/load/reader.h"

// NULL after a mistake.
Node *read_with_includes(Reader *reader, const char *path);

// `assignment` is "cluster.recovery=executor".
void apply_override(Reader *reader, Node *root, const char *assignment);

// Checks the matrix, which may be NULL. A combination is a number below the count.
int32_t matrix_count(Reader *reader, const Node *matrix);
// Puts the values in place of each ${name}, and after the scenario's name.
void matrix_apply(Reader *reader, const Node *matrix, int32_t combination, Node *root);

// Adds `more` to `total`, and refuses a total that is past a document's limits.
void charge_size(Reader *reader, const Located *place, NodeSize *total, NodeSize more, const char *cause);
