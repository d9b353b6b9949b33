#pragma once

#include "faults/oracle/judge.h"

// Has the rules check the event at `judge->now`, and brings the picture up to date with it.
void judge_follow(Judge *judge, const Event *event);
