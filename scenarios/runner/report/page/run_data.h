// A whole run for assets/run.js: every event and every attempt, in a few bytes each.
#pragma once

#include "faults/oracle/oracle.h"

void run_data_to_json(Json *json, const char *key, const Trace *trace, const Judgement *judgement);
