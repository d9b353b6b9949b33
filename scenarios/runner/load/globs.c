#include "scenarios/runner/load/globs.h"

#include <fnmatch.h>
#include <locale.h>
#include <string.h>

// The first of `stops` that is neither escaped nor in braces that open after `at`, or the end.
static const char *find_outside_braces(const char *at, const char *stops) {
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at)); at++) {
        depth += (*at == '{') - (*at == '}' && depth > 0);
        at += *at == '\\' && at[1];
    }
    return at;
}

const char *glob_without_scheme(const char *path) {
    const char *scheme = g_str_has_prefix(path, "file://") ? "file://" : "file:";
    return g_str_has_prefix(path, scheme) && path[strlen(scheme)] == '/' ? path + strlen(scheme) : path;
}

GStrv glob_split_paths(const char *paths) {
    GPtrArray *parts = g_ptr_array_new();
    const char *end = NULL;
    for (const char *at = paths; !end || *end; at = end + 1) {
        end = find_outside_braces(at, ",");
        g_ptr_array_add(parts, g_strndup(at, (size_t)(end - at)));
    }
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, false);
}

static bool expand_into(GPtrArray *globs, const char *glob, Expansion expansion) {
    const char *open = NULL;
    const char *close = NULL;
    do {
        open = find_outside_braces(close ? close + 1 : glob, "{");
        close = *open ? find_outside_braces(open + 1, "}") : open;
    } while (*close && expansion == EXPAND_ACROSS_FOLDERS && !memchr(open, '/', (size_t)(close - open)));
    if (!*close) {
        g_ptr_array_add(globs, g_strdup(glob));
        return globs->len <= MAX_GLOB_ALTERNATIVES;
    }
    for (const char *before = open; before < close;) {
        const char *end = find_outside_braces(before + 1, ",}");
        g_autofree char *choice = g_strdup_printf("%.*s%.*s%s", (int)(open - glob), glob,
                                                  (int)(end - before - 1), before + 1, close + 1);
        if (!expand_into(globs, choice, expansion)) {
            return false;
        }
        before = end;
    }
    return true;
}

GStrv glob_expand_braces(const char *glob, Expansion expansion) {
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    if (!expand_into(globs, glob, expansion)) {
        return NULL;
    }
    g_ptr_array_add(globs, NULL);
    return (GStrv)g_ptr_array_steal(globs, NULL);
}

bool glob_matches(const char *glob, const char *name) {
    const locale_t utf8 = g_str_is_ascii(name) ? NULL : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t before = uselocale(utf8);
    const bool matches = fnmatch(glob, name, 0) == 0;
    if (utf8) {
        uselocale(before);
        freelocale(utf8);
    }
    return matches;
}
