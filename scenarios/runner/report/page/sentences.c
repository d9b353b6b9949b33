#include "scenarios/runner/report/page/sentences.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 9 // so that a number fits an Int32Array
};

typedef struct {
    int32_t index;
    GString *pieces; // the text around the numbers, with a NUL for each number
    int64_t last_numbers[];
} Pattern;

struct Sentences {
    Json *json;
    GPtrArray *patterns;
    GHashTable *by_pieces;
    GString *pieces; // these two are of the sentence being added
    GArray *numbers;
};

static void pattern_free(void *pattern) {
    g_string_free(((Pattern *)pattern)->pieces, true);
    g_free(pattern);
}

Sentences *sentences_open(Json *json, const char *key) {
    Sentences *sentences = g_new(Sentences, 1);
    *sentences = (Sentences){json, g_ptr_array_new_with_free_func(pattern_free),
                             g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal),
                             g_string_new(NULL), g_array_new(false, false, sizeof(int64_t))};
    json_open_object(json, key);
    json_open_array(json, "stream");
    return sentences;
}

static void split(Sentences *sentences, const char *at) {
    g_string_truncate(sentences->pieces, 0);
    g_array_set_size(sentences->numbers, 0);
    while (*at) {
        const size_t digits = strspn(at, G_CSET_DIGITS);
        const size_t length = digits ? digits : strcspn(at, G_CSET_DIGITS);
        if (digits == 1 || (digits > 1 && digits <= MOST_DIGITS && *at != '0')) {
            const int64_t number = strtol(at, NULL, 10);
            g_array_append_val(sentences->numbers, number);
            g_string_append_c(sentences->pieces, '\0');
        } else {
            g_string_append_len(sentences->pieces, at, (gssize)length);
        }
        at += length;
    }
}

void sentences_add(Sentences *sentences, const char *sentence) {
    split(sentences, sentence);
    Pattern *pattern = g_hash_table_lookup(sentences->by_pieces, sentences->pieces);
    if (!pattern) {
        pattern = g_malloc0(sizeof *pattern + sentences->numbers->len * sizeof *pattern->last_numbers);
        pattern->index = (int32_t)sentences->patterns->len;
        pattern->pieces = g_string_new_len(sentences->pieces->str, (gssize)sentences->pieces->len);
        g_ptr_array_add(sentences->patterns, pattern);
        g_hash_table_insert(sentences->by_pieces, pattern->pieces, pattern);
    }
    json_int(sentences->json, NULL, pattern->index);
    for (guint i = 0; i < sentences->numbers->len; i++) {
        const int64_t number = g_array_index(sentences->numbers, int64_t, i);
        json_int(sentences->json, NULL, number - pattern->last_numbers[i]);
        pattern->last_numbers[i] = number;
    }
}

void sentences_close(Sentences *sentences) {
    Json *json = sentences->json;
    json_close_array(json);
    json_open_array(json, "patterns");
    for (guint i = 0; i < sentences->patterns->len; i++) {
        const GString *pieces = ((const Pattern *)sentences->patterns->pdata[i])->pieces;
        json_open_array(json, NULL);
        for (const char *piece = pieces->str; piece <= pieces->str + pieces->len;
             piece += strlen(piece) + 1) {
            json_string(json, NULL, piece);
        }
        json_close_array(json);
    }
    json_close_array(json);
    json_close_object(json);
    g_hash_table_unref(sentences->by_pieces);
    g_ptr_array_unref(sentences->patterns);
    g_string_free(sentences->pieces, true);
    g_array_unref(sentences->numbers);
    g_free(sentences);
}
