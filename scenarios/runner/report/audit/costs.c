// Waste and advice, which read the same for one application and for a folder.
#include "scenarios/runner/report/audit/view.h"

#include "engine/base/text.h"

#include <inttypes.h>

const char *const WASTE_PHRASES[WASTE_COUNT] = {
    [WASTE_LOST] = "reruns of lost outputs",
    [WASTE_COLLATERAL] = "collateral reruns",
    [WASTE_ROLLBACK] = "rollbacks",
    [WASTE_UNEXPLAINED] = "unexplained reruns",
    [WASTE_TASK_FAILED] = "failed tasks",
    [WASTE_FETCH_FAILED] = "failed fetches",
    [WASTE_EXECUTOR_LOST] = "tasks on lost executors",
    [WASTE_KILLED] = "killed tasks",
    [WASTE_LOSING_COPY] = "losing copies",
};

void costs_add(Costs *total, const Costs *more) {
    total->task_ms += more->task_ms;
    total->wasted_ms += more->wasted_ms;
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        total->waste_ms[waste] += more->waste_ms[waste];
        total->waste_tasks[waste] += more->waste_tasks[waste];
    }
    for (Remedy remedy = 0; remedy < REMEDY_COUNT; remedy++) {
        Saving *sum = &total->savings[remedy];
        const Saving *saving = &more->savings[remedy];
        *sum = (Saving){sum->tasks + saving->tasks, sum->unsure_tasks + saving->unsure_tasks,
                        sum->saves_ms + saving->saves_ms, sum->unsure_ms + saving->unsure_ms,
                        sum->wrong_results + saving->wrong_results};
    }
}

Waste largest_waste(const Costs *costs) {
    Waste largest = WASTE_NONE;
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        if (costs->waste_tasks[waste] > 0 &&
            (largest == WASTE_NONE || costs->waste_ms[waste] > costs->waste_ms[largest])) {
            largest = waste;
        }
    }
    return largest;
}

void waste_to_text(GString *out, const Costs *costs) {
    Costs left = *costs;
    if (largest_waste(costs) != WASTE_NONE) {
        g_string_append_printf(out, "wasted %.2f s of %.2f s of task time (%.1f%%):\n",
                               seconds(costs->wasted_ms), seconds(costs->task_ms),
                               percent(costs->wasted_ms, costs->task_ms));
    }
    for (Waste waste; (waste = largest_waste(&left)) != WASTE_NONE; left.waste_tasks[waste] = 0) {
        g_string_append_printf(out, "%12.2f s  %s (%" PRId64 ")\n", seconds(costs->waste_ms[waste]),
                               WASTE_PHRASES[waste], costs->waste_tasks[waste]);
    }
}

static char *saving_sentence(Remedy remedy, const Saving *saving) {
    GString *text = g_string_new(NULL);
    if (saving->wrong_results > 0) {
        g_string_printf(text, "would have checked the reruns behind %d stage%s whose record counts are off",
                        saving->wrong_results, plural(saving->wrong_results));
    }
    if (saving->tasks > 0) {
        g_string_append_printf(text, "%swould have saved %.2f s of task time", text->len > 0 ? ", and " : "",
                               seconds(saving->saves_ms));
    }
    if (saving->unsure_tasks > 0) {
        g_string_append_printf(text, "%smay have saved up to %.2f s%s; cannot tell %s",
                               text->len > 0 ? ", and " : "", seconds(saving->unsure_ms),
                               saving->tasks > 0 ? " more" : "", REMEDIES[remedy].doubt);
    }
    return g_string_free(text, false);
}

void advice_to_text(GString *out, const Costs *costs) {
    Remedy order[REMEDY_COUNT];
    const int32_t count = rank_remedies(costs->savings, order);
    g_string_append(out, count > 0 ? "\nwhat to change; each saving is for that setting alone:\n" : "");
    for (int32_t i = 0; i < count; i++) {
        const RemedyInfo *remedy = &REMEDIES[order[i]];
        g_autofree char *saving = saving_sentence(order[i], &costs->savings[order[i]]);
        g_string_append_printf(out, "   %s=%s\n      %s\n      %s\n", remedy->setting, remedy->value, saving,
                               remedy->effect);
        for (const char *const *companion = remedy->companions; *companion; companion++) {
            g_string_append_printf(out, "      with %s\n", *companion);
        }
    }
}

static void write_advice(Json *json, Remedy remedy, const Saving *saving) {
    json_open_object(json, NULL);
    json_string(json, "setting", REMEDIES[remedy].setting);
    json_string(json, "value", REMEDIES[remedy].value);
    json_open_array(json, "with");
    for (const char *const *companion = REMEDIES[remedy].companions; *companion; companion++) {
        json_string(json, NULL, *companion);
    }
    json_close_array(json);
    if (saving->tasks > 0) {
        json_double(json, "saves_task_seconds", seconds(saving->saves_ms));
    }
    if (saving->unsure_tasks > 0) {
        json_double(json, "may_save_task_seconds", seconds(saving->unsure_ms));
        json_string(json, "cannot_tell", REMEDIES[remedy].doubt);
    }
    g_autofree char *sentence = saving_sentence(remedy, saving);
    json_string(json, "message", sentence);
    json_string(json, "effect", REMEDIES[remedy].effect);
    json_close_object(json);
}

void costs_to_json(Json *json, const Costs *costs) {
    json_double(json, "task_seconds", seconds(costs->task_ms));
    json_double(json, "wasted_task_seconds", seconds(costs->wasted_ms));
    json_open_object(json, "waste");
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        if (costs->waste_tasks[waste] > 0) {
            json_open_object(json, WASTE_NAMES[waste]);
            json_string(json, "label", WASTE_PHRASES[waste]);
            json_int(json, "tasks", costs->waste_tasks[waste]);
            json_double(json, "task_seconds", seconds(costs->waste_ms[waste]));
            json_close_object(json);
        }
    }
    json_close_object(json);
    Remedy order[REMEDY_COUNT];
    const int32_t count = rank_remedies(costs->savings, order);
    json_open_array(json, "advice");
    for (int32_t i = 0; i < count; i++) {
        write_advice(json, order[i], &costs->savings[order[i]]);
    }
    json_close_array(json);
}
