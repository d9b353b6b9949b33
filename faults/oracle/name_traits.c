// Finds the traits that would have allowed a violation, by judging the trace again with them. So what a
// violation names is what declaring them does, whichever rules and traits are involved.
#include "faults/oracle/judge.h"

_Static_assert(ORACLE_RULE_COUNT <= 32, "a set of rules is one word");

typedef struct {
    Design design;
    const uint32_t *broken;
    Design used;
} Outcome;

typedef struct {
    const TraceHeader *header;
    const EventList *events;
    const Judgement *first;
    Arena *arena, *scratch;
    ARENA_LIST(Outcome) outcomes;
} Search;

static Outcome judge_again(Search *search, Design more) {
    const Design design = search->header->setup.policy.design | more;
    for (int32_t i = 0; i < search->outcomes.count; i++) {
        if (search->outcomes.items[i].design == design) {
            return search->outcomes.items[i];
        }
    }
    Retrial retrial = {search->first, ARENA_NEW(search->arena, uint32_t, search->first->violations.count)};
    arena_reset(search->scratch);
    const Judgement *again =
        judge_events(search->header, search->events, design, &retrial, false, search->scratch);
    Outcome outcome = {.design = design, .broken = retrial.broken};
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        outcome.used |= again->trait_uses[trait] > 0 ? DESIGN_OF(trait) : 0;
    }
    *ARENA_PUSH(search->arena, search->outcomes) = outcome;
    return outcome;
}

// It is not allowed if the same event just breaks another rule instead.
static bool is_allowed(Search *search, int32_t violation, Design more) {
    const uint32_t broken = judge_again(search, more).broken[violation];
    return !(broken >> search->first->violations.items[violation].rule & 1) &&
           (broken == 0 || (broken & ~judge_again(search, 0).broken[violation]) == 0);
}

static Design fewest_traits(Search *search, int32_t violation) {
    Design traits = DESIGN_WITH_EVERY_TRAIT & ~search->header->setup.policy.design;
    if (!is_allowed(search, violation, traits)) {
        return 0;
    }
    const Design used = traits & judge_again(search, traits).used;
    traits = is_allowed(search, violation, used) ? used : traits;
    for (int32_t trait = TRAIT_COUNT - 1; trait >= 0; trait--) {
        if (design_has(traits, trait) && is_allowed(search, violation, traits & ~DESIGN_OF(trait))) {
            traits &= ~DESIGN_OF(trait);
        }
    }
    return traits;
}

void oracle_name_traits(const TraceHeader *header, const EventList *events, Judgement *judgement) {
    if (judgement->violations.count == 0) {
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Search search = {
        .header = header, .events = events, .first = judgement, .arena = arena, .scratch = scratch};
    for (int32_t i = 0; i < judgement->violations.count; i++) {
        judgement->violations.items[i].allowed_by = fewest_traits(&search, i);
    }
}
