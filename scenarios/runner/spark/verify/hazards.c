#include "scenarios/runner/spark/verify/hazards.h"

#include <string.h>

typedef ARENA_LIST(const Product *) Products;

static bool has_stage(const ObservedStages *stages, const ObservedStage *stage) {
    for (int32_t i = 0; i < stages->count; i++) {
        if (stages->items[i] == stage) {
            return true;
        }
    }
    return false;
}

static bool has_product(const Products *products, const Product *product) {
    for (int32_t i = 0; i < products->count; i++) {
        if (products->items[i] == product) {
            return true;
        }
    }
    return false;
}

static bool varies(const Product *product) {
    return product->varied.count > 0 || product->reordered;
}

// One stage may fill several caches, each from those with lower numbers.
static bool is_made_from(const Product *output, const Product *input) {
    return !output->is_cache || !input->is_cache || input->number < output->number;
}

static void visit_sinks(Arena *arena, ObservedStage *stage, const Product *from, bool varying,
                        Products *visited, ObservedStages *sinks) {
    if (stage->sink != SINK_NONE && stage->sink != SINK_INTERNAL && !has_stage(sinks, stage) &&
        (!varying || (stage->result_varies && !stage->is_partial))) {
        *ARENA_PUSH(arena, *sinks) = stage;
    }
    for (int32_t i = 0; i < stage->outputs.count; i++) {
        const Product *output = stage->outputs.items[i];
        if (is_made_from(output, from) && (!varying || varies(output)) && !has_product(visited, output)) {
            *ARENA_PUSH(arena, *visited) = output;
            for (int32_t j = 0; j < output->users.count; j++) {
                visit_sinks(arena, output->users.items[j], output, varying, visited, sinks);
            }
        }
    }
}

void add_sinks_of(Arena *arena, ObservedStage *stage, const Product *from, bool varying,
                  ObservedStages *sinks) {
    visit_sinks(arena, stage, from, varying, &(Products){0}, sinks);
}

static void add_ancestors(Arena *arena, const Product *product, Products *ancestors) {
    for (int32_t i = 0; i < product->maker->inputs.count; i++) {
        const Product *input = product->maker->inputs.items[i];
        if (input->maker && is_made_from(product, input) && !has_product(ancestors, input)) {
            *ARENA_PUSH(arena, *ancestors) = input;
            add_ancestors(arena, input, ancestors);
        }
    }
}

bool hazard_follows(Arena *arena, const Hazard *later, const Hazard *earlier) {
    Products ancestors = {0};
    add_ancestors(arena, later->product, &ancestors);
    return later->product == earlier->product || has_product(&ancestors, earlier->product);
}

bool hazards_share_a_sink(const Hazard *a, const Hazard *b) {
    for (int32_t i = 0; i < a->sinks.count; i++) {
        if (has_stage(&b->sinks, a->sinks.items[i])) {
            return true;
        }
    }
    return false;
}

// Branches of a query start in no fixed order, so then "map1" may be another stage next time.
static bool has_branches(const Observations *seen, int32_t context) {
    for (int32_t i = 0; i < seen->stages.count; i++) {
        const ObservedStage *stage = seen->stages.items[i];
        if (stage->context == context && (stage->inputs.count > 1 || stage->sink == SINK_KEPT)) {
            return true;
        }
    }
    return false;
}

static const char *qualified(const Observations *seen, const ObservedStage *stage, const char *name) {
    return seen->contexts > 1 ? arena_printf(seen->arena, "context%d/%s", stage->context, name) : name;
}

static const char *name_stage(const Observations *seen, const ObservedStage *stage) {
    return qualified(seen, stage, has_branches(seen, stage->context) ? stage->signature : stage->name);
}

static void append_loss(GString *out, const Observations *seen, const Product *product, const char *moment) {
    if (product->is_cache) {
        const char *name = arena_printf(seen->arena, "cache%d", product->number);
        g_string_append_printf(out, "  - evict_cache: {dataset: %s}\n",
                               qualified(seen, product->maker, name));
    } else {
        g_string_append_printf(out, "  - delete_output: {stage: %s}\n", name_stage(seen, product->maker));
    }
    g_string_append_printf(out, "    at: %s\n", moment);
}

// Loses the product, and all that it came from which may come out otherwise, if only in its order. `late` is
// NULL to do so as the reader starts, or else its tasks that wait until the others are done.
static void plan_loss(const Observations *seen, Hazard *hazard, const ObservedStage *reader,
                      const IndexList *late, int32_t early_count) {
    Arena *arena = seen->arena;
    const char *name = name_stage(seen, reader);
    const char *moment = late ? arena_printf(arena, "{task_done: {stage: %s}, nth: %d}", name, early_count)
                              : arena_printf(arena, "{stage_start: %s}", name);
    g_autoptr(GString) out = g_string_new(NULL);
    append_loss(out, seen, hazard->product, moment);
    hazard->fault_count = 1;
    Products ancestors = {0};
    add_ancestors(arena, hazard->product, &ancestors);
    for (int32_t i = 0; hazard->kind != HAZARD_ACCUMULATOR && i < ancestors.count; i++) {
        const Product *ancestor = ancestors.items[i];
        if (varies(ancestor) || hazard->kind == HAZARD_SOURCE ||
            (ancestor->maker->inputs.count > 0 && !ancestor->is_cache)) {
            append_loss(out, seen, ancestor, moment);
            g_string_append(out, "    optional: true\n");
            hazard->fault_count++;
        }
    }
    if (late) {
        g_string_append_printf(out, "  - hold_task: {stage: %s, partitions: [", name);
        for (int32_t i = 0; i < late->count; i++) {
            g_string_append_printf(out, "%s%d", i > 0 ? ", " : "", late->items[i]);
        }
        g_string_append_printf(out, "]}\n    until: %s\n    optional: true\n", moment);
        hazard->fault_count++;
    }
    hazard->faults = arena_strdup(arena, out->str);
}

static int32_t count_varied(const Use *use) {
    int32_t count = 0;
    for (int32_t i = 0; i < use->product->varied.count; i++) {
        count += use->first <= use->product->varied.items[i] && use->product->varied.items[i] < use->end;
    }
    return count;
}

// In order, each once: a stage's tasks that read pieces of the product that vary, or else all that read
// anything.
static IndexList tasks_of(Arena *arena, const ObservedStage *stage, const Product *product) {
    IndexList tasks = {0};
    for (int32_t i = 0; i < stage->uses.count; i++) {
        const Use *use = &stage->uses.items[i];
        if ((!product || (use->product == product && count_varied(use) > 0)) &&
            (tasks.count == 0 || tasks.items[tasks.count - 1] != use->partition)) {
            *ARENA_PUSH(arena, tasks) = use->partition;
        }
    }
    sort_indexes(tasks.items, tasks.count);
    return tasks;
}

// A loss shows only if some of the readers that matter have finished and some have not begun.
static bool plan_loss_between_tasks(const Observations *seen, Hazard *hazard, const ObservedStage *reader) {
    const IndexList affected = tasks_of(seen->arena, reader, hazard->product);
    if (affected.count < 2) {
        return false;
    }
    const IndexList all = tasks_of(seen->arena, reader, NULL);
    int32_t early = 0;
    while (all.items[early] < affected.items[affected.count / 2]) {
        early++;
    }
    plan_loss(seen, hazard, reader, &(IndexList){all.items + early, all.count - early, 0}, early);
    return true;
}

// The stages that read it to some purpose, in the order of their start.
static ObservedStages readers_of(Arena *arena, const Product *product) {
    ObservedStages readers = {0};
    for (int32_t i = 0; i < product->users.count; i++) {
        ObservedStages sinks = {0};
        add_sinks_of(arena, product->users.items[i], product, false, &sinks);
        if (sinks.count > 0) {
            *ARENA_PUSH(arena, readers) = product->users.items[i];
        }
    }
    return readers;
}

static bool leads_to_a_write(Arena *arena, ObservedStage *reader, const Product *product) {
    ObservedStages sinks = {0};
    add_sinks_of(arena, reader, product, false, &sinks);
    for (int32_t i = 0; i < sinks.count; i++) {
        if (sinks.items[i]->sink == SINK_WRITE || sinks.items[i]->sink == SINK_REMOTE ||
            sinks.items[i]->sink == SINK_EFFECT) {
            return true;
        }
    }
    return false;
}

// A write shows more than a count does.
static bool plan_best_split(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    for (int writes = 1; writes >= 0; writes--) {
        for (int32_t i = readers->count - 1; i >= 0; i--) {
            if (leads_to_a_write(seen->arena, readers->items[i], hazard->product) == writes &&
                plan_loss_between_tasks(seen, hazard, readers->items[i])) {
                return true;
            }
        }
    }
    return false;
}

// Adaptive execution gave one task what it would split among several if there were more of it.
static bool is_merged_for_its_size(const Product *product, const ObservedStages *readers) {
    for (int32_t i = 0; i < readers->count; i++) {
        const ObservedStage *reader = readers->items[i];
        for (int32_t j = 0; !reader->is_partial && j < reader->uses.count; j++) {
            if (reader->uses.items[j].product == product && count_varied(&reader->uses.items[j]) > 1 &&
                !words_have(&reader->operators, "Coalesce")) {
                return true;
            }
        }
    }
    return false;
}

static bool read_the_same_piece(const Product *product, const ObservedStage *a, const ObservedStage *b) {
    for (int32_t i = 0; i < a->uses.count; i++) {
        const Use *one = &a->uses.items[i];
        for (int32_t j = 0; one->product == product && j < b->uses.count; j++) {
            const Use *another = &b->uses.items[j];
            if (another->product == product && one->first < another->end && another->first < one->end) {
                return true;
            }
        }
    }
    return false;
}

// toLocalIterator and take read the pieces in jobs of their own.
static bool plan_loss_between_jobs(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    const ObservedStage *middle = readers->items[readers->count / 2];
    if (read_the_same_piece(hazard->product, readers->items[0], middle)) {
        return false;
    }
    plan_loss(seen, hazard, middle, NULL, 0);
    return true;
}

static bool moves_values(const Product *product) {
    for (int32_t i = 0; i < product->moved.count; i++) {
        if (!words_have(&product->fresh, product->moved.items[i])) {
            return true;
        }
    }
    return false;
}

static bool find_movement(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    const Product *product = hazard->product;
    hazard->kind = product->recounted ? HAZARD_ROWS_MOVE : HAZARD_VALUES_MOVE;
    return !product->is_cache && (product->recounted || moves_values(product)) &&
           (plan_best_split(seen, hazard, readers) || plan_loss_between_jobs(seen, hazard, readers) ||
            is_merged_for_its_size(product, readers));
}

static bool find_sharing(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    hazard->kind = HAZARD_SHARED;
    for (int32_t late = readers->count - 1; varies(hazard->product) && late > 0; late--) {
        ObservedStages own = {0};
        ObservedStages earlier = {0};
        add_sinks_of(seen->arena, readers->items[late], hazard->product, true, &own);
        for (int32_t i = 0; own.count > 0 && i < late; i++) {
            if (read_the_same_piece(hazard->product, readers->items[i], readers->items[late])) {
                add_sinks_of(seen->arena, readers->items[i], hazard->product, true, &earlier);
            }
        }
        for (int32_t i = 0; i < earlier.count; i++) {
            if (!has_stage(&own, earlier.items[i])) {
                *ARENA_PUSH(seen->arena, hazard->earlier) = earlier.items[i];
            }
        }
        if (hazard->earlier.count > 0) {
            hazard->sinks = own;
            plan_loss(seen, hazard, readers->items[late], NULL, 0);
            return true;
        }
    }
    return false;
}

// A partial aggregate under a random key may keep its shape, and yet hold other rows' values.
static bool has_fresh_aggregate(const Product *product) {
    return words_have(&product->fresh, "max") || words_have(&product->fresh, "min") ||
           words_have(&product->fresh, "buf");
}

// A cache block that two tasks of one stage read, as the sides of a union do.
static bool is_read_twice(const Product *product, const ObservedStage *reader) {
    int32_t reads = 0;
    int32_t pieces = 0;
    for (int32_t i = 0; i < reader->uses.count; i++) {
        if (reader->uses.items[i].product == product) {
            reads++;
            pieces = MAX(pieces, reader->uses.items[i].end);
        }
    }
    return product->is_cache && reads > pieces;
}

// New values in rows that stay put are harmless if they simply pass through to the output.
static bool find_hiding(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    const Product *product = hazard->product;
    hazard->kind = HAZARD_HIDDEN;
    ObservedStages showing = {0};
    int32_t branches = 0;
    for (int32_t i = 0; i < readers->count; i++) {
        ObservedStage *reader = readers->items[i];
        add_sinks_of(seen->arena, reader, product, true, &showing);
        branches += reader->shuffle && varies(reader->shuffle) &&
                    g_str_equal(reader->action, readers->items[readers->count - 1]->action);
    }
    const ObservedStage *last = readers->items[readers->count - 1];
    if (product->varied.count == 0) {
        return false;
    }
    if (branches > 1) {
        plan_loss(seen, hazard, last, NULL, 0);
        return true;
    }
    if (product->is_cache) {
        return is_read_twice(product, last) && plan_loss_between_tasks(seen, hazard, last);
    }
    return (product->adrift || has_fresh_aggregate(product) ||
            (showing.count == 0 && product->fresh.count > 0)) &&
           plan_best_split(seen, hazard, readers);
}

// A local file that had changed when the reader started, or any other source that an earlier action read.
static const char *stale_source(const Observations *seen, const ObservedStage *maker,
                                const ObservedStage *reader) {
    for (int32_t i = 0; i < seen->source_changes.count; i++) {
        const SourceChange *change = &seen->source_changes.items[i];
        if (change->context == reader->context && change->at < reader->started_at &&
            change->at > maker->started_at && words_have(&maker->sources, change->path)) {
            return change->path;
        }
    }
    for (int32_t i = 0; i < maker->sources.count && !g_str_equal(maker->action, reader->action); i++) {
        if (*maker->sources.items[i] != '/') {
            return maker->sources.items[i];
        }
    }
    return NULL;
}

static bool find_stale_source(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    hazard->kind = HAZARD_SOURCE;
    const ObservedStage *last = readers->items[readers->count - 1];
    Products lineage = {0};
    *ARENA_PUSH(seen->arena, lineage) = hazard->product;
    add_ancestors(seen->arena, hazard->product, &lineage);
    for (int32_t i = 0; !hazard->source && last != hazard->stage && i < lineage.count; i++) {
        hazard->source = stale_source(seen, lineage.items[i]->maker, last);
    }
    if (hazard->source) {
        plan_loss(seen, hazard, last, NULL, 0);
    }
    return hazard->source != NULL;
}

static bool find_accumulation(const Observations *seen, Hazard *hazard, const ObservedStages *readers) {
    hazard->kind = HAZARD_ACCUMULATOR;
    const ObservedStage *reader = readers->items[hazard->product->is_cache ? readers->count - 1 : 0];
    if (!hazard->stage->accumulates || reader == hazard->stage) {
        return false;
    }
    plan_loss(seen, hazard, reader, NULL, 0);
    return true;
}

static bool is_repeat(const Hazards *hazards, const Hazard *hazard) {
    for (int32_t i = 0; i < hazards->count; i++) {
        const Hazard *other = &hazards->items[i];
        const ObservedStage *stage = other->stage;
        const size_t signed_length = strlen(hazard->stage->shuffle ? "map-123456" : "result-123456");
        if (other->kind == hazard->kind && other->faults && stage->context == hazard->stage->context &&
            g_str_equal(stage->action, hazard->stage->action) &&
            strncmp(stage->signature, hazard->stage->signature, signed_length) == 0 &&
            !hazards_share_a_sink(other, hazard)) {
            return true;
        }
    }
    return false;
}

Hazards hazards_find(const Observations *seen) {
    typedef bool (*Finder)(const Observations *, Hazard *, const ObservedStages *);
    static const Finder FINDERS[] = {find_movement, find_sharing, find_hiding, find_stale_source,
                                     find_accumulation};
    Hazards hazards = {0};
    for (int32_t i = 0; i < seen->products.count; i++) {
        const Product *product = seen->products.items[i];
        const ObservedStages readers = readers_of(seen->arena, product);
        bool moves = false;
        for (size_t j = 0; product->maker && readers.count > 0 && j < G_N_ELEMENTS(FINDERS); j++) {
            Hazard hazard = {.stage = product->maker, .product = product};
            if ((moves && FINDERS[j] == find_hiding) || !FINDERS[j](seen, &hazard, &readers)) {
                continue;
            }
            moves |= FINDERS[j] == find_movement;
            for (int32_t k = 0; hazard.kind != HAZARD_SHARED && k < readers.count; k++) {
                add_sinks_of(seen->arena, readers.items[k], product, false, &hazard.sinks);
            }
            if (!is_repeat(&hazards, &hazard)) {
                *ARENA_PUSH(seen->arena, hazards) = hazard;
            }
        }
    }
    return hazards;
}

// Spark 3 fails a job whose task dies after it was allowed to commit files.
Hazard hazard_of_retries(const Observations *seen, const ObservedStages *stages) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (int32_t i = 0; i < stages->count; i++) {
        const ObservedStage *stage = stages->items[i];
        const bool commits = stage->sink == SINK_WRITE || stage->sink == SINK_KEPT ||
                             (stage->sink == SINK_REMOTE && !g_str_has_suffix(stage->target, "JDBC"));
        g_string_append_printf(out, "  - kill_task: {stage: %s, point: %s}\n", name_stage(seen, stage),
                               commits ? "before_commit" : "after_commit");
    }
    return (Hazard){.kind = HAZARD_EFFECT,
                    .stage = stages->count > 0 ? stages->items[stages->count - 1] : NULL,
                    .faults = arena_strdup(seen->arena, out->str),
                    .fault_count = stages->count};
}
