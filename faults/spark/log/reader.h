// Shared by the files that fill in a SparkLog.
#pragma once

#include "faults/spark/log/event_log.h"
#include "faults/spark/log/fields.h"
#include "faults/spark/log/lines.h"

typedef struct {
    SparkLog *log;
    const LogParts *parts;
    bool redact;
    const LogLine *line;
    Fields fields;
    Arena *line_arena;
    GString *scratch;
    GHashTable *stage_indexes, *set_indexes, *job_indexes; // see indexes.h
    GHashTable *executor_indexes;                          // by id
    GHashTable *hosts;                                     // as logged, to as shown
    GRegex *credentials;                                   // compiled on first use
    int64_t now_ms;
    int64_t event_count, damaged_lines, unmatched_events;
} Reader;

// events.c. Whether the parsed line is an event, with all that its kind must have.
bool read_event(Reader *reader);
int32_t stage_index(Reader *reader, int32_t id); // adds a stage that is new

// lineage.c. Describes the stages that the line lists, and returns their indexes.
IndexList read_stages(Reader *reader);

// settings.c
Policy default_policy(void);
void read_settings(Reader *reader);

// scrub.c. The only ways for a log's text to be kept.
const char *scrub_message(Reader *reader, const char *text);
const char *scrub_call_site(Reader *reader, const char *text); // NULL unless it is "operator at File:line"
const char *scrub_host(Reader *reader, const char *text);
const char *scrub_word(Reader *reader, const char *text);
