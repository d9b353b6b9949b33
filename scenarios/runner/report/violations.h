// A judgement for people and for scripts.
#pragma once

#include "faults/oracle/oracle.h"

// Appends each violation with its rule, its event and its chain of causes, every line after `indent`.
// The text holds users' names, so it goes out through print_text.
void violations_describe(GString *out, const char *indent, const TraceHeader *header, const EventList *events,
                         const Judgement *judgement);

// Appends the verdict on a trace file: a line that counts the rules, the violations, and notes.
void verdict_describe_trace(GString *out, const char *path, const Trace *trace, const Judgement *judgement);
void verdict_of_trace_to_json(Json *json, const char *path, const Trace *trace, const Judgement *judgement);

// Write members of an open object: "violations"; "rules" and "lacking".
void violations_to_json(Json *json, const Judgement *judgement);
void rule_statuses_to_json(Json *json, const Judgement *judgement);
