#include "engine/base/names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

// Only a prefix is compared, which bounds the cost of a huge name.
enum {
    COMPARED_BYTES = 64
};

int32_t find_name(const char *name, const char *const *known, size_t count) {
    for (size_t i = 0; i < count; i++) {
        // The first bytes settle most comparisons, and a JSON trace asks for several on every line.
        if (known[i] && known[i][0] == name[0] && strcmp(known[i], name) == 0) {
            return (int32_t)i;
        }
    }
    return NONE;
}

static size_t edit_distance(const char *from, const char *to) {
    const size_t from_length = strnlen(from, COMPARED_BYTES);
    const size_t to_length = strnlen(to, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= to_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < from_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < to_length; j++) {
            const bool differs = g_ascii_tolower(from[i]) != g_ascii_tolower(to[j]);
            const size_t best = MIN(diagonal + differs, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[to_length];
}

const char *nearest_name(const char *name, const char *const *known, size_t count) {
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (size_t i = 0; i < count; i++) {
        const size_t distance = known[i] ? edit_distance(name, known[i]) : G_MAXSIZE;
        if (distance < least) {
            least = distance;
            nearest = known[i];
        }
    }
    return nearest;
}
