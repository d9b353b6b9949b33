// The rules and causes by name.
#include "engine/base/names.h"
#include "faults/oracle/oracle.h"

#include <string.h>

const char *const ORACLE_RULE_NAMES[ORACLE_RULE_COUNT] = {
#define RULE(constant, prefix, name, kind) name,
#include "faults/oracle/rules.def"
};

const char *const RULE_STATUS_NAMES[RULE_STATUS_COUNT] = {[RULE_HELD] = "held",
                                                          [RULE_BROKEN] = "broken",
                                                          [RULE_NOT_JUDGED] = "not judged",
                                                          [RULE_SKIPPED] = "skipped"};

const char *const CAUSE_NAMES[CAUSE_COUNT] = {
    [CAUSE_FIRST] = "first",
    [CAUSE_RETRY] = "retry",
    [CAUSE_SPECULATIVE] = "speculative",
    [CAUSE_LOST] = "lost",
    [CAUSE_COLLATERAL] = "collateral",
    [CAUSE_ROLLBACK] = "rollback",
    [CAUSE_UNEXPLAINED] = "unexplained",
};

bool oracle_rule_is_safety(OracleRule rule) {
    static const RuleKind KINDS[ORACLE_RULE_COUNT] = {
#define RULE(constant, prefix, name, kind) kind,
#include "faults/oracle/rules.def"
    };
    return KINDS[rule] == RULE_OF_SAFETY;
}

bool oracle_parse_rules(const char *names, bool *chosen, GError **error) {
    g_auto(GStrv) split = g_strsplit(names, ",", -1);
    for (char **name = split; *name; name++) {
        const int32_t rule = find_name(*name, ORACLE_RULE_NAMES, ORACLE_RULE_COUNT);
        if (rule == NONE) {
            return fail_input(error, "unknown rule '%s'; did you mean '%s'?", *name,
                              nearest_name(*name, ORACLE_RULE_NAMES, ORACLE_RULE_COUNT));
        }
        chosen[rule] = true;
    }
    return true;
}

Judgement *oracle_skip_rules(const Judgement *judgement, const bool *skipped, Arena *arena) {
    Judgement *kept = arena_copy(arena, judgement, sizeof *judgement);
    memset(&kept->violations, 0, sizeof kept->violations);
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        if (!skipped[judgement->violations.items[i].rule]) {
            *ARENA_PUSH(arena, kept->violations) = judgement->violations.items[i];
        }
    }
    for (OracleRule rule = 0; rule < ORACLE_RULE_COUNT; rule++) {
        if (skipped[rule]) {
            kept->status[rule] = RULE_SKIPPED;
            kept->times_broken[rule] = 0;
        }
    }
    return kept;
}
