// Spark event logs written from a short script, for orders of events that are hard to get from Spark itself.
// Commands are separated by semicolons. Executor E is on host E / 10.
//
//   spark VERSION [KEY=VALUE...]   comes first; before 3.3 tasks get no partition, so P is the index
//   stage S RDD N [FLAG...] [<PARENT:READER...]   defines one; flags: cached indeterminate barrier exchange,
//                                  and copied: it also reads a cached copy of its inputs
//   job J S...    end J    abort J MESSAGE
//   submit S.A N  done S.A  failed S.A
//   start S.A P@E [speculative]    ok T    error T    lost T    killed T    resubmitted T
//   fetch T MAP_TASK [missing | @E]   E is where it looked, if not where the task ran
//   run S.A P@E...                 starts each and has it succeed; tasks are numbered from 0 as they start
//   removed E [REASON]    unregistered E    exit    damage (a line that cannot be read)
//   plugin EVENT [E [T]]           a line of ground truth from restage's plugin
//   digest T N                     likewise, of what the task wrote
#pragma once

char *spark_script_to_log(const char *text);
