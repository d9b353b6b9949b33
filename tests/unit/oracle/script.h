// Traces in shorthand, with no scheduler behind them. Steps end in ';' and start with an event's name:
//
//   a       a stage           a0, a0.1   a task, attempt 0 or 1    <a0.1    the copy
//   @1      an executor       @1.2       its incarnation 2         =7       the number
//   [c0@1]  a cache block     {a0.1}     an item of `copies`       (0)      an item of `partitions`
//   :killed the reason        +granted   a flag                    #ff      the digest
//
// "ok a0" is task_succeeded and register; "do a0" is launch and ok.
#pragma once

#include "faults/oracle/oracle.h"

// `members` are those of a JSON header, with ' for ". Unless they give a cluster,
// it has three executors, 0 and 2 on one host.
Trace *script_trace(const char *members, const char *script);
