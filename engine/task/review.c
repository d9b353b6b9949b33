#include "engine/task/review.h"

#include "engine/base/random.h"
#include "engine/data/tracked.h"
#include "engine/data/value_json.h"
#include "engine/task/keyed/keyed.h"
#include "engine/task/narrow.h"
#include "engine/task/pipeline.h"
#include "engine/task/result/records.h"
#include "engine/task/sink/router.h"
#include "engine/task/stack.h"
#include "engine/task/stored.h"

// A tracked accumulator is up to twice as large. The fold without faults gets still more room, so that it is
// not cut in the same places if it is the budget that cuts it.
enum {
    SHARES_AS_RUN = 2,
    SHARES_WITHOUT_FAULTS = 3,
    LARGEST_WIDENED_SHARE = 1024 * 1024 * 1024,
};

typedef struct {
    Task *attempt; // computes the values, just as it did
    FoldSite site;
    const PlanDataset *dataset;
    bool merges; // its values are accumulators, from a shuffle
    bool tracks; // its accumulators hold doubles
    CombineFunctions functions;
} Folder;

static bool check_not_stopped(const Task *task, GError **error) {
    if (task->stopped) {
        const bool machine = task->report.reason == REASON_TESTBED || task->report.reason == REASON_DISK_FULL;
        g_set_error_literal(error, RESTAGE_ERROR, machine ? ERROR_TESTBED : ERROR_INPUT,
                            task->report.text ? task->report.text : "a cache block is gone");
    }
    return !task->stopped;
}

// `a + b`, or the least or greatest, of numbers or field by field. In exact arithmetic no grouping matters.
static bool is_plainly_associative(const Expr *with) {
    const Fold *folds = expr_folds(with);
    const Type *type = expr_type(with);
    bool plain = folds && (type->kind == TYPE_TUPLE || expr_is_variable(folds->operand, 1));
    for (int32_t i = 0; plain && i < type->child_count; i++) {
        const ExprNode operand = expr_node(folds[i].operand);
        plain = g_str_equal(operand.name, "field") && operand.position == i &&
                expr_is_variable(operand.arguments[0], 1);
    }
    return plain;
}

static bool needs_folding_again(const Folder *folder) {
    const CombineFunctions *functions = &folder->dataset->combine;
    const bool random = expr_is_random(functions->create) || expr_is_random(functions->seq) ||
                        expr_is_random(functions->with);
    const bool only_with = !folder->dataset->spec->zero.text && !folder->dataset->spec->seq.text;
    return !random && !((folder->merges || only_with) && is_plainly_associative(functions->with));
}

typedef struct {
    Stream stream;
    int32_t map;
    int64_t block;
} BlockNumberer;

static bool next_with_block_in_key(Stream *stream, Batch *batch) {
    BlockNumberer *self = (BlockNumberer *)stream;
    if (!stream_next(stream->input, batch)) {
        return false;
    }
    self->block += shuffle_stream_source(stream->input) != self->map;
    self->map = shuffle_stream_source(stream->input);
    const Column block = {.type = type_scalar(TYPE_INT), .count = 1, .ints = &self->block};
    const Column fields[] = {batch->key, column_repeat(stream->arena, &block, 0, batch->key.count)};
    batch->key = column_of_fields(stream->arena, stream->key_type, fields);
    return true;
}

static bool next_without_block_in_key(Stream *stream, Batch *batch) {
    if (!stream_next(stream->input, batch)) {
        return false;
    }
    batch->key = batch->key.children[0];
    return true;
}

static Evaluator evaluator_for(const Folder *folder, Task *task) {
    return evaluator_new(task, folder->site.dataset, folder->site.partition);
}

// From the stream that it returns on, `task` sets the budget and the faults.
static Stream *open_values(const Folder *folder, Task *task, bool by_block) {
    static const StreamClass NUMBERER = {sizeof(BlockNumberer), next_with_block_in_key, NULL};
    Task *attempt = folder->attempt;
    const FoldSite site = folder->site;
    Stream *values = site.before_shuffle
                         ? pipeline_open(attempt, attempt->graph->stages[attempt->launch->task.stage].dataset,
                                         site.partition)
                         : pipeline_open_input(attempt, site.dataset, site.partition);
    if (by_block) {
        values = stream_over(&NUMBERER, values);
        values->key_type = type_pair(task->arena, values->key_type, type_scalar(TYPE_INT));
    }
    const Expr *value = expr_variable(task->arena, 0, values->value_type);
    values = map_values_with(values, evaluator_for(folder, task),
                             folder->tracks ? expr_start_tracking(task->arena, value) : value);
    values->task = task;
    return values;
}

static Stream *fold(const Folder *folder, Stream *input, CombineMode mode) {
    return combine_stream_by(input, evaluator_for(folder, input->task), mode, folder->functions);
}

static Stream *fold_as_run(const Folder *folder, Task *task) {
    Stream *values = open_values(folder, task, false);
    if (folder->site.before_shuffle && task->launch->arming.skip_combine) {
        return fold(folder, fold(folder, values, COMBINE_NOTHING), COMBINE_ACCUMULATORS);
    }
    return fold(folder, values, folder->merges ? COMBINE_ACCUMULATORS : COMBINE_VALUES);
}

// After a shuffle each block is first folded alone, as its map task would have done.
static Stream *fold_without_faults(const Folder *folder, Task *task) {
    static const StreamClass UNNUMBERER = {sizeof(Stream), next_without_block_in_key, NULL};
    Stream *values = open_values(folder, task, folder->merges);
    if (!folder->merges) {
        return fold(folder, values, COMBINE_VALUES);
    }
    Stream *by_block = stream_over(&UNNUMBERER, fold(folder, values, COMBINE_ACCUMULATORS));
    by_block->key_type = by_block->key_type->children[0];
    return fold(folder, by_block, COMBINE_ACCUMULATORS);
}

static char *preview_cell(Arena *arena, const Column *column, int64_t row) {
    const Value value = column_value(arena, column, row);
    return value_preview(&value);
}

static bool fail_for_key(const Folder *folder, const Batch *as_run, int64_t row, const Batch *plain,
                         int64_t plain_row, GError **error) {
    Arena *arena = folder->attempt->arena;
    const Column got = column_untracked(arena, &as_run->value, folder->dataset->value_type);
    const Column wanted = column_untracked(arena, &plain->value, folder->dataset->value_type);
    g_autofree char *key = preview_cell(arena, &as_run->key, row);
    g_autofree char *in_pieces = preview_cell(arena, &got, row);
    g_autofree char *whole = preview_cell(arena, &wanted, plain_row);
    return fail_input(error,
                      "%s depends on how its values are grouped: key %s comes to %s one way and %s another",
                      folder->attempt->graph->datasets[folder->site.dataset].name, key, whole, in_pieces);
}

// Both have the same keys, in order.
static bool compare_folds(const Folder *folder, Stream *as_run, Stream *plain, GError **error) {
    Batch got;
    Batch wanted = {0};
    int64_t next = 0;
    while (stream_next(as_run, &got)) {
        for (int64_t row = 0; row < got.key.count; row++, next++) {
            if (next == wanted.key.count) {
                next = 0;
                if (!stream_next(plain, &wanted)) {
                    return true; // a task has stopped, which the caller finds
                }
            }
            if (!folder->attempt->stopped &&
                !tracked_rows_agree(folder->dataset->value_type, &got.value, row, &wanted.value, next,
                                    folder->dataset->arrays_are_bags)) {
                return fail_for_key(folder, &got, row, &wanted, next, error);
            }
        }
    }
    return true;
}

static Task *reopen_with_shares(const Review *review, const Launch *launch, int64_t shares, Arena *arena) {
    Task *task = task_reopen(review->runner, launch, review->success, arena);
    task->share = MAX(task->share, MIN(task_whole_limit(task) * shares, LARGEST_WIDENED_SHARE));
    return task;
}

static bool fold_twice(const Review *review, FoldSite site, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Task *attempt = task_reopen(review->runner, review->launch, review->success, arena);
    const PlanDataset *dataset = plan_dataset(attempt->settings->plan, site.dataset);
    Folder folder = {.attempt = attempt,
                     .site = site,
                     .dataset = dataset,
                     .merges = !site.before_shuffle && pipeline_reads_accumulators(attempt, site.dataset),
                     .tracks = type_contains(dataset->value_type, TYPE_DOUBLE),
                     .functions = dataset->combine};
    if (!needs_folding_again(&folder)) {
        return true;
    }
    if (folder.tracks) {
        folder.functions = (CombineFunctions){expr_tracked(arena, dataset->combine.create),
                                              expr_tracked(arena, dataset->combine.seq),
                                              expr_tracked(arena, dataset->combine.with)};
    }
    Launch unarmed = *review->launch;
    unarmed.arming = (Arming){0};
    Task *with_faults = reopen_with_shares(review, review->launch, SHARES_AS_RUN, arena);
    Task *without = reopen_with_shares(review, &unarmed, SHARES_WITHOUT_FAULTS, arena);
    g_autoptr(Stream) as_run = fold_as_run(&folder, with_faults);
    g_autoptr(Stream) plain = fold_without_faults(&folder, without);
    return compare_folds(&folder, as_run, plain, error) && check_not_stopped(attempt, error) &&
           check_not_stopped(with_faults, error) && check_not_stopped(without, error);
}

// The items of a list are added up, since some arrays are in no particular order.
static uint64_t digest_without_doubles(const Value *value) {
    if (value->kind != VALUE_LIST) {
        return value->kind == VALUE_DOUBLE ? 0 : value_digest(value, type_scalar(TYPE_NULL), false);
    }
    uint64_t sum = value->length;
    for (size_t i = 0; i < value->length; i++) {
        sum += digest_without_doubles(&value->items[i]);
    }
    return random_mix(sum);
}

static bool digest_routing(const Review *review, uint64_t *digest, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Task *task = task_reopen(review->runner, review->launch, review->success, arena);
    const TaskId id = review->launch->task;
    g_autoptr(Stream) records = pipeline_open(task, task->graph->stages[id.stage].dataset, id.partition);
    Router router = router_open(records);
    *digest = 0;
    for (Batch batch; stream_next(records, &batch); arena_reset(scratch)) {
        int32_t *reducers = ARENA_TAKE(scratch, int32_t, batch.key.count);
        router_route(&router, scratch, &batch, reducers);
        for (int64_t row = 0; row < batch.key.count; row++) {
            const Value key = column_value(scratch, &batch.key, row);
            const Value value = column_value(scratch, &batch.value, row);
            *digest += random_mix(
                random_mix(random_mix((uint64_t)reducers[row] + 1) + digest_without_doubles(&key)) +
                digest_without_doubles(&value));
        }
    }
    router_close(&router);
    return check_not_stopped(task, error);
}

typedef struct {
    const Review *review;
    const FoldSite *site; // or else it is the routing that is wanted
    uint64_t digest;
    GError **error;
    bool succeeded;
} ReviewCall;

static void *call_review(void *context) {
    ReviewCall *call = context;
    call->succeeded = call->site ? fold_twice(call->review, *call->site, call->error)
                                 : digest_routing(call->review, &call->digest, call->error);
    return NULL;
}

static bool run_review(ReviewCall *call) {
    return call_with_stack_for(task_depth(call->review->runner, call->review->launch), call_review, call,
                               call->error) &&
           call->succeeded;
}

bool review_fold(const Review *review, FoldSite site, GError **error) {
    return run_review(&(ReviewCall){.review = review, .site = &site, .error = error});
}

bool review_routing(const Review *review, uint64_t *digest, GError **error) {
    ReviewCall call = {.review = review, .error = error};
    const bool succeeded = run_review(&call);
    *digest = call.digest;
    return succeeded;
}
