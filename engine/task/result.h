// The driver's side of ResultStages: puts together the parts that the registered attempts left.
#pragma once

#include "engine/base/json.h"
#include "engine/data/value.h"
#include "engine/task/task.h"

// Once a sample stage's job has succeeded: stores the sort's bounds where its map tasks look for them.
bool sample_finish(const TaskSettings *settings, const TaskId *parts, int32_t count, GError **error);

typedef struct JobResult JobResult;

// `parts` are in partition order; a broken scheduler may repeat or omit some. A save publishes its folder.
// An ERROR_INPUT means that the job aborts with that message: max_result_size, overflow, an empty reduce.
JobResult *job_result_new(const TaskSettings *settings, int32_t job, const TaskId *parts, int32_t count,
                          GError **error);
// Another engine's answer, written as in `expect.results`; for a save, a list of parts, each a list of lines.
// It borrows the value.
JobResult *job_result_from_value(const Plan *plan, int32_t job, const Value *value, GError **error);
void job_result_free(JobResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobResult, job_result_free)

void job_result_to_json(const JobResult *result, Json *json);
char *job_result_preview(const JobResult *result); // a line at most

// Covers a save's files too. Order counts only where the job fixes it. Doubles count to the last bit, so
// results with different digests may still have no difference.
uint64_t job_result_digest(const JobResult *result);

// NULL if they are the same, doubles up to rounding; otherwise the first difference, in words.
char *job_result_difference(const JobResult *actual, const JobResult *expected);
char *job_result_difference_from_value(const JobResult *actual, const Value *expected);

// The folder that a save published, inside the scratch folder; NULL for other jobs.
const char *job_result_folder(const JobResult *result);
