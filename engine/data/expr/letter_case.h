// Unicode's case mappings, in no locale, as Spark's `lower` and `upper` have them.
#pragma once

#include "engine/data/column.h"

// Replaces what `out` holds. NULs and bytes that are not UTF-8 are kept as they are.
void change_unicode_case(Text text, bool upper, GString *out);
