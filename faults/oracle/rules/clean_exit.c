// clean-exit: no process, socket or scratch file outlives the run.
#include "faults/oracle/rules/rules.h"

void clean_exit_leftover(Judge *judge, const Event *leftover) {
    BLAME(judge, RULE_CLEAN_EXIT, NULL, "expected nothing to outlive the run; this did: %s",
          leftover->text ? leftover->text : "(not named)");
}

void clean_exit_finish(Judge *judge) {
    if (!judge->cleanup_checked) {
        judge_lacks(judge, RULE_CLEAN_EXIT, "a cleanup_checked event");
    }
}
