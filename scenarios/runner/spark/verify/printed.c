#include "scenarios/runner/spark/verify/printed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 20 * 1000,
    LONGEST_QUOTE = 160,
};

#define RAW_CASELESS (G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE)

static const char LOGGING[] =
    "^(\\S+ ){0,3}\\[?(WARN|INFO|ERROR|DEBUG)\\]? [\\w$.]+:|^\\s+at \\S+\\(|^\\{\"ts\":|^\\[Stage \\d";
static const char TIMES[] =
    "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(\\d{2,4}[-/]\\d\\d[-/]\\d\\d[T ])?\\d+:\\d\\d:"
    "\\d\\d([.,]\\d+)?|\\blocal-\\d{13}|\\d[\\d.]* ?(ms|s|secs?|seconds?|mins?|minutes?)\\b|"
    "\\b(took|elapsed|duration)\\W*[\\d.]+";
// A number, or a run of anything else but spaces and punctuation.
static const char WORD[] = "-?\\d+\\.\\d+(e[-+]?\\d+)?|-?[\\w\\x80-\\xff]+";

typedef struct {
    GRegex *logging, *times, *word;
} Patterns;

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *words_of(const Patterns *patterns, const char *line, PrintedBy by) {
    g_autofree char *text = by == PRINTED_BY_CHECK
                                ? g_strdup(line)
                                : g_regex_replace_literal(patterns->times, line, -1, 0, " ", 0, NULL);
    GPtrArray *words = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(patterns->word, text ? text : line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        char rounded[G_ASCII_DTOSTR_BUF_SIZE];
        g_ptr_array_add(words, g_strdup(strchr(word, '.') ? g_ascii_formatd(rounded, sizeof rounded, "%.10g",
                                                                            g_ascii_strtod(word, NULL))
                                                          : word));
    }
    return words;
}

static const char *joined(Arena *arena, const GPtrArray *words) {
    g_autofree char *text = g_strjoinv(" ", (char **)words->pdata);
    return arena_strdup(arena, text);
}

static Patterns patterns_new(void) {
    return (Patterns){g_regex_new(LOGGING, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL),
                      g_regex_new(TIMES, RAW_CASELESS, 0, NULL), g_regex_new(WORD, RAW_CASELESS, 0, NULL)};
}

static void patterns_clear(Patterns *patterns) {
    g_regex_unref(patterns->logging);
    g_regex_unref(patterns->times);
    g_regex_unref(patterns->word);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patterns, patterns_clear)

// All rows of a table drawn with bars have one shape. Any other line keeps its words but not its numbers.
static const char *shape_of(Arena *arena, const char *line, const GPtrArray *words) {
    g_autoptr(GString) shape = g_string_new(NULL);
    for (guint i = 0; *line != '|' && i < words->len; i++) {
        const char *word = words->pdata[i];
        g_string_append_printf(shape, "%s ", strpbrk(word, "0123456789") ? "0" : word);
    }
    return arena_strdup(arena, shape->str);
}

static void add_line(Arena *arena, const Patterns *patterns, const char *line, Printed *printed) {
    if (printed->by == PRINTED_BY_APPLICATION && g_regex_match(patterns->logging, line, 0, NULL)) {
        return;
    }
    g_autoptr(GPtrArray) words = words_of(patterns, line, printed->by);
    if (words->len == 0) {
        return;
    }
    const char *shape = printed->lines.count < MOST_LINES ? shape_of(arena, line, words) : NULL;
    if (printed->by == PRINTED_BY_APPLICATION) {
        g_ptr_array_sort(words, by_text);
    }
    g_autofree char *key = g_strjoinv(" ", (char **)words->pdata);
    const uint64_t hash = g_str_hash(key);
    printed->digest += hash * hash;
    if (shape) {
        *ARENA_PUSH(arena, printed->lines) =
            (PrintedLine){arena_strdup(arena, line), joined(arena, words), shape, 1};
    }
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const PrintedLine *)a)->key, ((const PrintedLine *)b)->key);
}

static void merge_repeats(Printed *printed) {
    PrintedLine *lines = printed->lines.items;
    if (printed->lines.count > 1) {
        qsort(lines, (size_t)printed->lines.count, sizeof *lines, by_key);
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < printed->lines.count; i++) {
        if (kept == 0 || by_key(&lines[kept - 1], &lines[i]) != 0) {
            lines[kept++] = lines[i];
        } else if (printed->by == PRINTED_BY_CHECK) {
            lines[kept - 1].count++;
        }
    }
    printed->lines.count = kept;
}

bool printed_read(Arena *arena, const char *path, PrintedBy by, Printed *printed, GError **error) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return fail_errno(error, "cannot read %s", path);
    }
    *printed = (Printed){.by = by};
    g_auto(Patterns) patterns = patterns_new();
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) >= 0;) {
        add_line(arena, &patterns, g_strchomp(line), printed);
    }
    free(line);
    fclose(file);
    printed->digest = printed->lines.count < MOST_LINES ? 0 : printed->digest | 1;
    merge_repeats(printed);
    return true;
}

static int32_t count_in(const Printed *printed, const PrintedLine *line) {
    const PrintedLine *found =
        printed->lines.count == 0
            ? NULL
            : bsearch(line, printed->lines.items, (size_t)printed->lines.count, sizeof *line, by_key);
    return found ? found->count : 0;
}

// The one line of that shape; NULL if there is none, or several.
static const PrintedLine *only_of_shape(const Printed *printed, const char *shape) {
    const PrintedLine *found = NULL;
    for (int32_t i = 0; i < printed->lines.count; i++) {
        if (g_str_equal(printed->lines.items[i].shape, shape)) {
            if (found) {
                return NULL;
            }
            found = &printed->lines.items[i];
        }
    }
    return found;
}

// A line with a run's id in it may also hold a count, which must stay.
static bool changes_steady_word(const Printed *right, const Printed *other, const Printed *faulted,
                                const char *shape) {
    const PrintedLine *lines[] = {only_of_shape(right, shape), only_of_shape(other, shape),
                                  only_of_shape(faulted, shape)};
    if (!lines[0] || !lines[1] || !lines[2] || !*shape) {
        return false;
    }
    g_auto(Patterns) patterns = patterns_new();
    g_autoptr(GPtrArray) first = words_of(&patterns, lines[0]->text, right->by);
    g_autoptr(GPtrArray) second = words_of(&patterns, lines[1]->text, right->by);
    g_autoptr(GPtrArray) third = words_of(&patterns, lines[2]->text, right->by);
    for (guint i = 0; i < first->len; i++) {
        if (g_str_equal(first->pdata[i], second->pdata[i]) &&
            !g_str_equal(first->pdata[i], third->pdata[i])) {
            return true;
        }
    }
    return false;
}

static void add_varying_shapes(GHashTable *shapes, const Printed *printed, const Printed *other) {
    for (int32_t i = 0; i < printed->lines.count; i++) {
        if (count_in(other, &printed->lines.items[i]) != printed->lines.items[i].count) {
            g_hash_table_add(shapes, (char *)printed->lines.items[i].shape);
        }
    }
}

static const char *describe(Arena *arena, const Printed *right, const Printed *faulted,
                            const PrintedLine *line) {
    const PrintedLine *was = only_of_shape(right, line->shape);
    const PrintedLine *is = only_of_shape(faulted, line->shape);
    if (was && is && by_key(was, is) != 0) {
        return arena_printf(arena, "\"%.*s\" and not \"%.*s\"", LONGEST_QUOTE, is->text, LONGEST_QUOTE,
                            was->text);
    }
    return arena_printf(arena, "\"%.*s\" %d times and not %d", LONGEST_QUOTE, line->text,
                        count_in(faulted, line), count_in(right, line));
}

PrintedDifference printed_compare(Arena *arena, const Printed *right, const Printed *other,
                                  const Printed *faulted) {
    if (right->digest != 0 || faulted->digest != 0) {
        const bool differs = right->digest != faulted->digest;
        const bool varies = other && other->digest != right->digest;
        return (PrintedDifference){differs && !varies ? "other lines" : NULL, differs && varies};
    }
    g_autoptr(GHashTable) varying = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) examined = g_hash_table_new(g_str_hash, g_str_equal);
    if (other) {
        add_varying_shapes(varying, right, other);
        add_varying_shapes(varying, other, right);
    }
    PrintedDifference difference = {0};
    const Printed *const sides[] = {right, faulted};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (int32_t i = 0; i < sides[side]->lines.count; i++) {
            const PrintedLine *line = &sides[side]->lines.items[i];
            if (count_in(right, line) == count_in(faulted, line) ||
                !g_hash_table_add(examined, (char *)line->shape)) {
                continue;
            }
            // Where right runs differ in words, a third may have words of its own.
            const bool is_new_wording = side == 1 && g_hash_table_size(varying) > 0;
            if (other && g_hash_table_contains(varying, line->shape)
                    ? changes_steady_word(right, other, faulted, line->shape)
                    : !is_new_wording) {
                return (PrintedDifference){.text = describe(arena, right, faulted, line)};
            }
            difference.is_murky = true;
        }
    }
    return difference;
}
