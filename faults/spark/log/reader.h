// Shared by the files that fill in a SparkLog.
#pragma once

#include "faults/spark/log/event_log.h"
#include "faults/spark/log/fields.h"
#include "faults/spark/log/lines.h"

#define PYTHON_TRACEBACK "Traceback (most recent call last):"

typedef struct {
    SparkLog *log;
    const LogSource *source;
    bool redact;
    const LogLine *line;
    Fields fields;
    Arena *line_arena;
    GHashTable *stage_indexes, *set_indexes, *job_indexes; // see indexes.h
    GHashTable *executor_indexes;                          // by id
    GHashTable *hosts;                                     // as logged, to as shown
    GHashTable *messages;                                  // likewise
    GHashTable *queries;                                   // those that are running, by id
    GHashTable *words;                                     // a set, so that each operator's name is kept once
    GRegex *names; // of the user and the application; made on first use
    int64_t now_ms, next_rollover;
    int64_t event_count, damaged_lines, unmatched_events;
} Reader;

// events.c. Whether the parsed line is an event, with all that its kind must have.
bool read_event(Reader *reader);
int32_t stage_index(Reader *reader, int32_t id); // adds a stage that is new

void add_record(Reader *reader, RecordKind kind, int32_t subject, Field time);

// executors.c
int32_t executor_index(Reader *reader, Field id_field, Field host_field); // adds one that is new
void read_executor_added(Reader *reader);
void read_executor_removed(Reader *reader);
void read_block_manager(Reader *reader);

// operators.c
const char *operator_name(Reader *reader, const char *text, size_t length); // NULL if it has none
void list_operators(Reader *reader, const StageInfo *info, LogStage *stage);
bool is_exchange_reader(const RddInfo *rdd);
// Puts the operators of generated code in its place. `fused` has them by its number, and may be NULL.
void settle_operators(Reader *reader, LogStage *stage, GHashTable *fused);

// queries.c
GHashTable *queries_new(void);
void read_query_start(Reader *reader);
void read_query_plan(Reader *reader);
void read_query_end(Reader *reader);
void adopt_stages(Reader *reader, const IndexList *stages); // those that the job being read is first to list
void end_queries(Reader *reader);

// lineage.c. Describes the stages that the line lists, and returns their indexes.
IndexList read_stages(Reader *reader);

// settings.c
Policy default_policy(void);
void read_settings(Reader *reader);
ChecksumRetry job_checksum_retry(const Reader *reader);

// scrub.c. The only ways for a log's text to be kept.
const char *scrub_message(Reader *reader, const char *text);
const char *scrub_call_site(Reader *reader,
                            const char *text); // NULL unless the user's "operator at File:line"
const char *scrub_host(Reader *reader, const char *text);
const char *scrub_word(Reader *reader, const char *text);
