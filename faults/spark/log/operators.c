// A stage's operators, from the scopes of its RDDs, and what they show of how much it must read.
#include "engine/base/compare.h"
#include "engine/base/names.h"
#include "faults/spark/log/reader.h"

#include <string.h>

enum {
    MAX_NAME_BYTES = 64,
    MAX_OPERATORS = 64,
    MAX_OPERATORS_IN_TITLE = 6,
};

static const char GENERATED[] = "WholeStageCodegen";

static size_t span_of(const char *text, size_t length, bool (*fits)(char byte)) {
    size_t count = 0;
    while (count < length && fits(text[count])) {
        count++;
    }
    return count;
}

static bool is_name_byte(char byte) {
    return g_ascii_isalnum(byte);
}

// After an operator's name come those of tables and paths. Only a file format, a command's class and the
// number of generated code are kept.
static bool keeps_second_word(const char *first, const char *second) {
    static const char *const FORMATS[] = {"parquet", "orc",  "csv",  "json",
                                          "text",    "avro", "hive", "ExistingRDD"};
    return (g_str_has_suffix(first, "Scan") && find_name(second, FORMATS, G_N_ELEMENTS(FORMATS)) != NONE) ||
           (g_str_equal(first, "Execute") && g_str_has_suffix(second, "Command"));
}

const char *operator_name(Reader *reader, const char *text, size_t length) {
    char name[MAX_NAME_BYTES + 1] = {0};
    length = MIN(length, MAX_NAME_BYTES);
    memcpy(name, text, length);
    const size_t first = span_of(name, length, is_name_byte);
    const bool has_more = name[first] == ' ';
    name[first] = '\0';
    if (has_more) {
        char *second = name + first + 1;
        const bool is_number = *second == '(' && g_str_equal(name, GENERATED);
        second[is_number + span_of(second + is_number, strlen(second + is_number), is_name_byte)] = '\0';
        name[first] = is_number || keeps_second_word(name, second) ? ' ' : '\0';
    }
    const char *kept = g_hash_table_lookup(reader->words, name);
    if (!kept && first > 0) {
        kept = arena_strdup(reader->log->arena, name);
        g_hash_table_add(reader->words, (void *)kept);
    }
    return kept;
}

// A scope is JSON within a string: {"id":"3","name":"map"}.
static const char *scope_text(const RddInfo *rdd) {
    static const char KEY[] = "\\\"name\\\":\\\"";
    const char *key = strstr(rdd->scope, KEY);
    return key ? key + strlen(KEY) : "";
}

static bool has_scope(const RddInfo *rdd, const char *name) {
    const char *text = scope_text(rdd);
    return g_str_has_prefix(text, name) && !is_name_byte(text[strlen(name)]);
}

bool is_exchange_reader(const RddInfo *rdd) {
    return strstr(rdd->name, "Shuffled") && g_str_has_suffix(rdd->name, "RDD") &&
           strcmp(rdd->name, "ShuffledRDD") != 0;
}

// Names are kept once each, so pointers tell them apart.
static void add_operator(Arena *arena, Words *operators, const char *name) {
    static const char *const PLUMBING[] = {"mapPartitionsInternal", "ColumnarToRow", "AdaptiveSparkPlan"};
    bool is_new = name && find_name(name, PLUMBING, G_N_ELEMENTS(PLUMBING)) == NONE;
    for (int32_t i = 0; is_new && i < operators->count; i++) {
        is_new = operators->items[i] != name;
    }
    if (is_new && operators->count < MAX_OPERATORS) {
        *ARENA_PUSH(arena, *operators) = name;
    }
}

static int compare_rdds(const void *left, const void *right) {
    return COMPARE((*(const RddInfo *const *)left)->id, (*(const RddInfo *const *)right)->id);
}

void list_operators(Reader *reader, const StageInfo *info, LogStage *stage) {
    const RddInfo **rdds = ARENA_NEW(reader->line_arena, const RddInfo *, info->rdds.count + 1);
    for (int32_t i = 0; i < info->rdds.count; i++) {
        rdds[i] = &info->rdds.items[i];
    }
    qsort((void *)rdds, info->rdds.count, sizeof *rdds, compare_rdds);
    for (int32_t i = 0; i < info->rdds.count; i++) {
        const char *text = scope_text(rdds[i]);
        if (is_exchange_reader(rdds[i])) {
            stage->may_split_skew |= !has_scope(rdds[i], "Exchange");
        } else {
            add_operator(reader->log->arena, &stage->operators,
                         operator_name(reader, text, strcspn(text, "\\")));
        }
        stage->may_stop_early |= !*text;
    }
    if (info->rdds.count > 0 && *scope_text(info->rdds.items)) {
        stage->writes_exchange = has_scope(info->rdds.items, "Exchange");
        stage->may_count_batches = !stage->writes_exchange;
    }
}

static bool is_one_of(const char *name, const char *const *names) {
    return g_strv_contains(names, name);
}

// A SQL stage must read all of its one shuffle if no operator can stop early, and one of them is sure to ask
// for every row: an aggregation or a sort that comes first, or an exchange or a write at the end.
static void judge_reading(LogStage *stage) {
    static const char *const BLOCKING[] = {"HashAggregate", "ObjectHashAggregate", "Sort", NULL};
    static const char *const SINKS[] = {"Exchange", "WriteFiles", NULL};
    static const char *const STREAMING[] = {"Project",         "Filter",          "Window",
                                            "Generate",        "Expand",          "SortAggregate",
                                            "BatchEvalPython", "ArrowEvalPython", NULL};
    const Words *operators = &stage->operators;
    bool is_opaque = false;
    stage->joins_or_limits = stage->parents.count != 1;
    for (int32_t i = 0; i < operators->count; i++) {
        const char *name = operators->items[i];
        stage->joins_or_limits |=
            strstr(name, "Join") || strstr(name, "Limit") || strstr(name, "TakeOrdered");
        is_opaque |= g_str_equal(name, GENERATED);
        stage->may_stop_early |= !g_str_equal(name, GENERATED) && !is_one_of(name, BLOCKING) &&
                                 !is_one_of(name, SINKS) && !is_one_of(name, STREAMING);
    }
    stage->may_stop_early |= stage->parents.count != 1 || operators->count == 0;
    if (stage->may_stop_early) {
        return;
    }
    const char *last = operators->items[operators->count - 1];
    // Generated code may hide a limit. But a limit ends in an exchange, or else has a single partition.
    const bool drains = is_opaque ? g_str_equal(last, "WriteFiles") && stage->partitions > 1
                                  : is_one_of(last, SINKS) || is_one_of(operators->items[0], BLOCKING);
    ParentLink *link = &stage->parents.items[0];
    link->reads_all |= drains && link->is_exchange && link->rereading == READS_AT_MOST_ONCE;
}

void settle_operators(Reader *reader, LogStage *stage, GHashTable *fused) {
    Words settled = {0};
    for (int32_t i = 0; i < stage->operators.count; i++) {
        const char *name = stage->operators.items[i];
        const GPtrArray *inner = fused ? g_hash_table_lookup(fused, name) : NULL;
        for (guint j = inner ? inner->len : 0; j > 0; j--) {
            add_operator(reader->log->arena, &settled, inner->pdata[j - 1]);
        }
        if (!inner || inner->len == 0) {
            add_operator(reader->log->arena, &settled, g_str_has_prefix(name, GENERATED) ? GENERATED : name);
        }
    }
    stage->operators = settled;
    judge_reading(stage);
}

const char *stage_title(Arena *arena, const LogStage *stage) {
    const Words *operators = &stage->operators;
    g_autoptr(GString) title = g_string_new(NULL);
    for (int32_t i = 0; i < operators->count; i++) {
        if (i < MAX_OPERATORS_IN_TITLE - 1 || i == operators->count - 1) {
            g_string_append_printf(title, "%s%s%s", i > 0 ? ", " : "",
                                   i >= MAX_OPERATORS_IN_TITLE ? "..., " : "", operators->items[i]);
        }
    }
    if (stage->call_site) {
        g_string_append_printf(title, "%s%s", title->len > 0 ? "; " : "", stage->call_site);
    }
    return title->len > 0 ? arena_strdup(arena, title->str) : NULL;
}

const char *stage_source_line(const LogStage *stage) {
    return stage->call_site ? strrchr(stage->call_site, ' ') + 1 : NULL;
}
