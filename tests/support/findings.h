// Reads what `restage explore --json` printed. Anything unexpected fails the test.
#pragma once

#include "tests/support/json_tree.h"
#include "tests/support/sandbox.h"

Tree *parse_report(const Ran *ran);

// It has to be confirmed.
Tree *only_finding(const Ran *ran, Tree *report);

const char *finding_text(const Tree *finding, const char *key);
