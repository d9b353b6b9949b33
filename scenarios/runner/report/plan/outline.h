// A plan as `restage plan` shows it: which datasets each stage computes, and which stages each job needs.
#pragma once

#include "engine/base/index_list.h"
#include "engine/plan/dataset.h"

#include <stdio.h>

// Both lists are parents first. Datasets that the user did not write are left out.
typedef struct {
    IndexList datasets;
    IndexList parents;
} StageOutline;

typedef struct {
    Arena *arena;
    const Plan *plan;
    const Graph *graph;
    const StageOutline *stages;
    IndexList result_stages; // in the order that their jobs run: samples, the action, checkpoints
} Outline;

Outline outline_new(Arena *arena, const Plan *plan);

// A ResultStage and every stage that it derives from, parents first.
IndexList outline_lineage(const Outline *outline, int32_t stage);

// The dataset that the user named as this input.
int32_t outline_input(const Outline *outline, int32_t dataset, int32_t dependency);

const char *outline_stage_kind(const Outline *outline, int32_t stage);    // Spark's name for it
const char *outline_stage_purpose(const Outline *outline, int32_t stage); // what its tasks leave, in words
const char *outline_dataset_summary(const Outline *outline, int32_t dataset);

void outline_print_text(const Outline *outline, const char *scenario, FILE *stream);
void outline_print_json(const Outline *outline, const char *scenario, FILE *stream);
void outline_print_dot(const Outline *outline, const char *scenario, FILE *stream);
