// no-stale: nothing is registered from a lost executor, or from an attempt that read replaced input.
#include "faults/oracle/rules/rules.h"

void no_stale_start(Judge *judge G_GNUC_UNUSED) {}

const char *no_stale_finish(Judge *judge) {
    return is_log(judge) ? "the scheduler's registrations, which can only be inferred from a log"
                         : lacking_launches(judge);
}

void no_stale_register(Judge *judge, TaskId task, const Attempt *attempt) {
    if (is_log(judge)) {
        return;
    }
    if (!attempt || !happened(attempt->succeeded_at)) {
        BLAME(judge, RULE_NO_STALE, "no-success", attempt,
              "expected only a success to be registered; %s was registered, and %s", judge_name(judge, task),
              attempt ? "has not succeeded" : "was never launched");
        return;
    }
    const int32_t executor_lost = attempt->process->known_lost_at;
    if (happened(attempt->stale_at)) {
        BLAME(judge, RULE_NO_STALE, "outdated-registered", attempt,
              "expected %s to be discarded, as its input was replaced at %s; it was registered",
              judge_name(judge, task), judge_cite(judge, attempt->stale_at));
    } else if (happened(executor_lost) && executor_lost < attempt->succeeded_at) {
        BLAME(judge, RULE_NO_STALE, "zombie-registered", attempt,
              "expected the success of %s to be ignored, as it came after %s; it was registered",
              judge_name(judge, task), judge_cite(judge, executor_lost));
    } else if (happened(attempt->known_lost_at)) {
        BLAME(judge, RULE_NO_STALE, "lost-registered", attempt,
              "expected %s to be given up after %s; it was registered", judge_name(judge, task),
              judge_cite(judge, attempt->known_lost_at));
    }
}

void no_stale_read(Judge *judge, const Attempt *reader, const char *input, int32_t replaced_at) {
    BLAME(judge, RULE_NO_STALE, "outdated-read", reader,
          "expected %s to be discarded, as its input was replaced at %s; %s was given it to read", input,
          judge_cite(judge, replaced_at), judge_attempt_name(judge, reader));
}
