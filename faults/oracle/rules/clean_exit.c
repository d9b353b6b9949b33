// clean-exit: no process, socket or scratch file outlives the run.
#include "faults/oracle/rules/rules.h"

typedef struct CleanExit {
    bool checked; // somebody has looked for leftovers
} CleanExit;

void clean_exit_start(Judge *judge) {
    judge->clean_exit = ARENA_NEW(judge->arena, CleanExit, 1);
}

void clean_exit_checked(Judge *judge) {
    judge->clean_exit->checked = true;
}

void clean_exit_leftover(Judge *judge, const Event *leftover) {
    BLAME(judge, RULE_CLEAN_EXIT, "leftover", NULL, "expected nothing to outlive the run; this did: %s",
          leftover->text ? leftover->text : "(not named)");
}

const char *clean_exit_finish(Judge *judge) {
    return judge->clean_exit->checked ? NULL : "a cleanup_checked event";
}
