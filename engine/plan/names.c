#include "engine/plan/builder.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(((const NameEntry *)a)->name.text, ((const NameEntry *)b)->name.text);
}

const NameEntry *name_index_sort(NameIndex *names) {
    if (names->count > 1) {
        qsort(names->items, (size_t)names->count, sizeof *names->items, compare_names);
    }
    for (int32_t i = 1; i < names->count; i++) {
        const NameEntry *pair = &names->items[i - 1];
        if (compare_names(&pair[0], &pair[1]) == 0) {
            return pair[0].name.line > pair[1].name.line ? &pair[0] : &pair[1];
        }
    }
    return NULL;
}

int32_t name_index_find(const NameIndex *names, const Located *name, const char *kind, GError **error) {
    const size_t count = (size_t)names->count;
    const NameEntry wanted = {.name = *name};
    const NameEntry *found =
        count ? bsearch(&wanted, names->items, count, sizeof wanted, compare_names) : NULL;
    if (found) {
        return found->index;
    }
    g_autofree const char **known = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        known[i] = names->items[i].name.text;
    }
    located_fail_unknown(error, name, kind, known, count);
    return NONE;
}
