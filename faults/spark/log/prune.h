// Most of a log is accumulators, metrics and query plans. Finding where they end is far cheaper than parsing
// them, so they are cut out before the JSON parser sees a line.
#pragma once

#include "faults/spark/log/schema.h"

#include <glib.h>
#include <stdbool.h>

enum {
    MAX_KEPT_DEPTH = 16
};

// Sets `out` to the line, with 0 in place of each object or array that the schema does not know.
// Fails if a string or bracket is left open, or what is kept nests deeper than MAX_KEPT_DEPTH.
bool prune_line(const char *line, size_t length, Field root, GString *out);

// Calls `visit` for each node of the query plan in a line, parents first. A child is deeper than its parent.
typedef void PlanVisitor(void *context, const char *name, size_t length, int64_t depth);
void outline_plan(const char *line, size_t length, PlanVisitor *visit, void *context);
