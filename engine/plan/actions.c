#include "engine/plan/actions.h"

#include <stddef.h>

const ActionInfo ACTIONS[ACTION_KIND_COUNT] = {
#define ACTION(constant, name, key, output, limited, verb) [constant] = {name, key, output, limited, verb},
#include "engine/plan/actions.def"
#undef ACTION
};

const char *const ACTION_NAMES[ACTION_KIND_COUNT] = {
#define ACTION(constant, name, ...) [constant] = (name),
#include "engine/plan/actions.def"
#undef ACTION
};
