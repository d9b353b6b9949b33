// Tables from Spark's numbers to our indexes.
#pragma once

#include "engine/model/graph.h"

#include <glib.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(int64_t));

static inline GHashTable *indexes_new(void) {
    return g_hash_table_new(NULL, NULL);
}

// NONE if absent.
static inline int32_t indexes_find(GHashTable *indexes, int64_t key) {
    return GPOINTER_TO_INT(g_hash_table_lookup(indexes, GSIZE_TO_POINTER(key))) - 1; // NOLINT(*-int-to-ptr)
}

static inline void indexes_set(GHashTable *indexes, int64_t key, int32_t index) {
    g_hash_table_insert(indexes, GSIZE_TO_POINTER(key), GINT_TO_POINTER(index + 1)); // NOLINT(*-int-to-ptr)
}

// GLib hashes a pointer's low half alone, so both numbers have to show there.
static inline int64_t pair_key(int32_t first, int32_t second) {
    static const uint32_t ODD_MIXER = 0x9e3779b1U;
    return (int64_t)((uint64_t)(uint32_t)first << 32U | ((uint32_t)first * ODD_MIXER + (uint32_t)second));
}
