// A judgement for people and for scripts.
#pragma once

#include "scenarios/runner/verdict/verdict.h"

// Appends each violation with its rule, its event and its chain of causes, every line after `indent`.
// The text holds users' names, so it goes out through print_text.
void violations_describe(GString *out, const char *indent, const TraceHeader *header, const EventList *events,
                         const Judgement *judgement);

// Appends a line for each declared trait that was used, with what it cost.
void trait_costs_describe(GString *out, const char *indent, const EventList *events,
                          const Judgement *judgement);

// NULL unless the trace is bad input: it cannot have happened, or leaves out what it promises.
const char *why_trace_is_unsound(const Judgement *judgement);
// Pass, fail or inconclusive, from the trace alone; and the exit status for that.
VerdictKind verdict_of_trace(const Judgement *judgement);
int status_of_trace(const Judgement *judgement);

// Appends the verdict on a trace file: a line that counts the rules, the violations, and notes.
void verdict_describe_trace(GString *out, const char *path, const Trace *trace, const Judgement *judgement);
void verdict_of_trace_to_json(Json *json, const char *path, const Trace *trace, const Judgement *judgement);

// Write members of an open object: "violations"; "rules" and "lacking"; "design" and "trait_costs".
void violations_to_json(Json *json, const Judgement *judgement);
void rule_statuses_to_json(Json *json, const Judgement *judgement);
void trait_costs_to_json(Json *json, const Trace *trace, const Judgement *judgement);
