#include "faults/schedulers/program/dialogues.h"

#include "engine/base/arena.h"

#include <string.h>
#include <xxhash.h>

enum {
    MOST_BYTES = 64 << 20
};

struct Dialogues {
    Arena *arena;
    GHashTable *exchanges;
    size_t bytes;
};

static guint hash_exchange(gconstpointer key) {
    const Exchange *exchange = key;
    return (guint)XXH3_64bits_withSeed(exchange->question, strlen(exchange->question),
                                       (uintptr_t)exchange->earlier);
}

static gboolean ask_the_same(gconstpointer first, gconstpointer second) {
    const Exchange *a = first;
    const Exchange *b = second;
    return a->earlier == b->earlier && g_str_equal(a->question, b->question);
}

Dialogues *dialogues_new(void) {
    Dialogues *dialogues = g_new(Dialogues, 1);
    *dialogues =
        (Dialogues){.arena = arena_new(), .exchanges = g_hash_table_new(hash_exchange, ask_the_same)};
    return dialogues;
}

void dialogues_free(Dialogues *dialogues) {
    g_hash_table_destroy(dialogues->exchanges);
    arena_free(dialogues->arena);
    g_free(dialogues);
}

const Exchange *dialogues_find(const Dialogues *dialogues, const Exchange *earlier, const char *question) {
    return g_hash_table_lookup(dialogues->exchanges, &(Exchange){.earlier = earlier, .question = question});
}

const Exchange *dialogues_add(Dialogues *dialogues, const Exchange *earlier, const char *question,
                              const char *answer, size_t answer_length) {
    Exchange *exchange = ARENA_TAKE(dialogues->arena, Exchange, 1);
    exchange->earlier = earlier;
    exchange->question = arena_strdup(dialogues->arena, question);
    exchange->answer = memcpy(arena_alloc(dialogues->arena, answer_length + 1), answer, answer_length);
    g_hash_table_add(dialogues->exchanges, exchange);
    dialogues->bytes += sizeof *exchange + strlen(question) + answer_length;
    return exchange;
}

void dialogues_trim(Dialogues *dialogues) {
    if (dialogues->bytes > MOST_BYTES) {
        g_hash_table_remove_all(dialogues->exchanges);
        arena_reset(dialogues->arena);
        dialogues->bytes = 0;
    }
}
