// Each rule's part in the events that concern it. A check comes before the event changes the picture.
#pragma once

#include "faults/oracle/judge.h"

void only_missing_start(Judge *judge);
void only_missing_finished(Judge *judge, const Attempt *copy);
void only_missing_widen_loss(Judge *judge, const Attempt *unfetched); // to its executor or host
void only_missing_in_scope(Judge *judge, const Attempt *copy, int32_t event);
void only_missing_believe_spoiled_tries(Judge *judge, const Attempt *reader);
// Gives the launch its cause, and returns false if it blamed it.
bool only_missing_launch(Judge *judge, Attempt *attempt);
void only_missing_spoiled_try(Judge *judge, const Event *event);
void only_missing_fetch_failed(Judge *judge, const Attempt *reader, Attempt *copy);

void only_needed_launch(Judge *judge, Attempt *attempt, bool already_blamed);
void only_needed_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs);

void one_round_start(Judge *judge);
void one_round_register(Judge *judge, const Attempt *old, const Attempt *copy); // either may be NULL
void one_round_destroyed(Judge *judge, Attempt *copy);
void one_round_handled(Judge *judge, const Stage *stage, int32_t failure);
void one_round_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs);

void parents_first_inputs(Judge *judge, const Attempt *attempt, const Reach *inputs);

void no_duplicate_start(Judge *judge);
void no_duplicate_speculate(Judge *judge, const Event *request);
void no_duplicate_launch(Judge *judge, const Attempt *attempt);

void no_stale_register(Judge *judge, TaskId task, const Attempt *attempt);
void no_stale_read(Judge *judge, const Attempt *reader, const char *input, int32_t replaced);

void one_version_start(Judge *judge);
void one_version_register(Judge *judge, const Attempt *copy);
void one_version_job_succeeded(Judge *judge, Stage *stage);

void commit_once_start(Judge *judge);
void commit_once_reply(Judge *judge, const Event *reply);
void commit_once_register(Judge *judge, const Attempt *attempt);
void commit_once_job_succeeded(Judge *judge, Stage *stage);

void same_result_start(Judge *judge);
void same_result_note(Judge *judge); // a result or a reference
void same_result_finish(Judge *judge);

void progress_start(Judge *judge);
void progress_job_submitted(Judge *judge, const Stage *stage);
void progress_set_may_abort(Judge *judge, const Stage *stage, bool may_abort);
void progress_forget_limits(Judge *judge);
void progress_launch(Judge *judge, const Attempt *attempt);
// Returns false unless an unneeded launch is down to a job that should have aborted.
bool progress_blame_overrun(Judge *judge, const Attempt *attempt);
void progress_task_failed(Judge *judge, const Attempt *attempt, Reason reason);
void progress_charge(Judge *judge, const Attempt *reader);
void progress_register(Judge *judge, const Attempt *attempt);
void progress_job_cancelled(Judge *judge, Stage *stage);
void progress_after_told(Judge *judge);
void progress_job_ended(Judge *judge, Stage *stage, const Event *end);
void progress_run_ended(Judge *judge, const Event *end);

void clean_exit_start(Judge *judge);
void clean_exit_checked(Judge *judge);
void clean_exit_leftover(Judge *judge, const Event *leftover);
void clean_exit_finish(Judge *judge);
