// Looks a name up in a table, which may have NULL entries.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "engine/base/index_list.h"

// Its index, or NONE.
int32_t find_name(const char *name, const char *const *known, size_t count);

// The known name that `name` is most likely a slip for, or NULL if there are none.
const char *nearest_name(const char *name, const char *const *known, size_t count);
