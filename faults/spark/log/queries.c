// Spark SQL's events have what a stage lacks: the user's line, and the operators inside generated code.
// Adaptive execution logs a query's last plan after its last job, so stages are settled when the query ends.
#include "faults/spark/log/reader.h"
#include "faults/spark/log/scanner.h"

#include <string.h>

typedef struct {
    int64_t id;
    const char *call_site; // or NULL
    // For each piece of generated code, its operators from the last to the first. Empty where a subquery or a
    // cache has other code under the same number.
    GHashTable *fused;
    bool splits_skew;
    IndexList stages;
} Query;

static void query_free(void *query) {
    g_hash_table_unref(((Query *)query)->fused);
    g_free(query);
}

GHashTable *queries_new(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, query_free);
}

static GHashTable *fused_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

// A job's properties have the id as text.
static Query *query_named(const Reader *reader) {
    int64_t id = field_number(&reader->fields, FIELD_QUERY_ID);
    g_ascii_string_to_signed(field_text(&reader->fields, FIELD_QUERY_ID), 10, 0, INT64_MAX, &id, NULL);
    return g_hash_table_lookup(reader->queries, &id);
}

// A node whose children are being listed.
typedef struct {
    int64_t depth;
    GPtrArray *operators; // of the generated code that they are part of, or NULL
} OpenNode;

typedef struct {
    const char *name;
    GPtrArray *operators;
} Generated;

typedef struct {
    Reader *reader;
    Query *query;
    ARENA_LIST(OpenNode) open;
    ARENA_LIST(Generated) generated;
} Outline;

static void visit_node(Outline *outline, const char *text, size_t length, int64_t depth) {
    Arena *arena = outline->reader->line_arena;
    while (outline->open.count > 0 && outline->open.items[outline->open.count - 1].depth >= depth) {
        outline->open.count--;
    }
    GPtrArray *operators =
        outline->open.count > 0 ? outline->open.items[outline->open.count - 1].operators : NULL;
    const char *name = operator_name(outline->reader, text, length);
    outline->query->splits_skew |= g_strstr_len(text, (gssize)length, "kew") != NULL;
    if (name && g_str_has_prefix(name, "WholeStageCodegen")) {
        operators = g_ptr_array_new();
        *ARENA_PUSH(arena, outline->generated) = (Generated){name, operators};
    } else if (!name || g_str_equal(name, "InputAdapter") || strstr(name, "Subquery")) {
        operators = NULL;
    } else if (operators) {
        g_ptr_array_add(operators, (void *)name);
    }
    *ARENA_PUSH(arena, outline->open) = (OpenNode){depth, operators};
}

// A plan nests without limit and is most of its line, so only its brackets are followed. Parents come first.
static void outline_plan(Outline *outline, const LogLine *line) {
    static const char NODE[] = "{\"nodeName\":\"";
    Scanner scanner = scanner_over(line->bytes, line->length);
    int64_t depth = 0;
    for (const char *bracket; (bracket = scanner_next_bracket(&scanner));) {
        depth += is_opening(*bracket) ? 1 : -1;
        if ((size_t)(scanner.end - bracket) > strlen(NODE) && memcmp(bracket, NODE, strlen(NODE)) == 0) {
            const char *name = bracket + strlen(NODE);
            const char *quote = memchr(name, '"', scanner.end - name);
            visit_node(outline, name, quote ? quote - name : 0, depth);
        }
    }
}

static bool same_operators(const GPtrArray *a, const GPtrArray *b) {
    return a->len == b->len &&
           (a->len == 0 || memcmp((void *)a->pdata, (void *)b->pdata, a->len * sizeof(void *)) == 0);
}

// A later plan overrides an earlier, in which the code that had yet to run may have had other numbers.
void read_query_plan(Reader *reader) {
    Outline outline = {.reader = reader, .query = query_named(reader)};
    if (!outline.query) {
        return;
    }
    outline_plan(&outline, reader->line);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int32_t i = 0; i < outline.generated.count; i++) {
        const Generated *code = &outline.generated.items[i];
        if (!g_hash_table_add(seen, (void *)code->name) &&
            !same_operators(code->operators, g_hash_table_lookup(outline.query->fused, code->name))) {
            g_ptr_array_set_size(code->operators, 0);
        }
        g_hash_table_insert(outline.query->fused, (void *)code->name, code->operators);
    }
}

// The stack's first frame is the Spark method that was called, and its second is the caller:
// "org.apache.spark.sql.Dataset.count(Dataset.scala:3011)\ncom.example.Job.main(Job.scala:9)".
static const char *call_site_of_stack(Reader *reader, const char *stack) {
    const char *arguments = stack + strcspn(stack, "(\n");
    const char *dot = memrchr(stack, '.', arguments - stack);
    const char *caller = strchr(stack, '\n');
    const char *file = caller ? strchr(caller, '(') : NULL;
    if (!dot || !file) {
        return NULL;
    }
    return scrub_call_site(reader,
                           arena_printf(reader->line_arena, "%.*s at %.*s", (int)(arguments - dot - 1),
                                        dot + 1, (int)strcspn(file + 1, ")\n"), file + 1));
}

static void settle_stages(Reader *reader, const Query *query) {
    for (int32_t i = 0; i < query->stages.count; i++) {
        LogStage *stage = &reader->log->stages.items[query->stages.items[i]];
        stage->may_split_skew &= query->splits_skew || g_hash_table_size(query->fused) == 0;
        settle_operators(reader, stage, query->fused);
    }
}

void read_query_end(Reader *reader) {
    const Query *query = query_named(reader);
    if (query) {
        settle_stages(reader, query);
        g_hash_table_remove(reader->queries, &query->id);
    }
}

void read_query_start(Reader *reader) {
    read_query_end(reader);
    const Fields *fields = &reader->fields;
    if (field_number(fields, FIELD_QUERY_ID) == NONE) {
        return;
    }
    const char *described = scrub_call_site(reader, field_text(fields, FIELD_CALL_SITE));
    Query *query = g_new(Query, 1);
    *query = (Query){
        .id = field_number(fields, FIELD_QUERY_ID),
        .call_site = described ? described : call_site_of_stack(reader, field_text(fields, FIELD_CALL_STACK)),
        .fused = fused_new()};
    g_hash_table_replace(reader->queries, &query->id, query);
    read_query_plan(reader);
}

void adopt_stages(Reader *reader, const IndexList *stages) {
    Query *query = query_named(reader);
    const char *call_site = scrub_call_site(reader, field_text(&reader->fields, FIELD_CALL_SITE));
    call_site = call_site || !query ? call_site : query->call_site;
    for (int32_t i = 0; i < stages->count; i++) {
        LogStage *stage = &reader->log->stages.items[stages->items[i]];
        stage->call_site = stage->call_site ? stage->call_site : call_site;
        if (query) {
            *ARENA_PUSH(reader->log->arena, query->stages) = stages->items[i];
        } else {
            settle_operators(reader, stage, NULL);
        }
    }
}

void end_queries(Reader *reader) {
    GHashTableIter queries;
    g_hash_table_iter_init(&queries, reader->queries);
    for (void *query; g_hash_table_iter_next(&queries, NULL, &query);) {
        settle_stages(reader, query);
    }
}
