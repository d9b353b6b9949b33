// All that `audit` found in one application.
const FIRST_INCIDENTS = 3;

const timeOfDay = time => time ? `${time.slice(0, 10)} ${time.slice(11, 19)} UTC` : "";
const placeOf = ({executor, host}) => executor === null ? "" : `executor ${executor}${host ? ` on ${host}` : ""}`;
const causeCounts = counts => Object.entries(counts).filter(([, count]) => count > 0).map(([cause, count]) => `${figure(count)} ${cause}`).join(", ");

// What an application's own report has to say, on its page and in a folder's.
function applicationProblems(application) {
    return [
        ...application.failures.map(failure => problem("bad", "Failed:", withLinks(failure))),
        ...application.unchecked.map(unseen => problem("warn", "Not judged:", unseen)),
        ...application.warnings.map(warning => problem("warn", "Warning:", warning)),
        ...application.failed_jobs.map(({job, message}) => problem("warn", `Job ${job} failed.`, message)),
    ];
}

function caveatOf(application) {
    return application.failed_jobs.length ? "a job failed" : application.warnings.length + application.unchecked.length ? "with a warning" : "";
}

function describeShare(share) {
    const stage = run?.stages.findIndex(other => other.name === share.trace_name) ?? -1;
    const describeRerun = rerun => {
        const name = rerun.partition === null ? "a partition" : `partition ${rerun.partition}`;
        return element("li", "", element("div", "", stage >= 0 && rerun.partition !== null ? link(`task-${stage}-${rerun.partition}`, name) : name, " \u00b7 ", dotted(
            [rerun.cause, `task ${rerun.task_id}`, `stage attempt ${rerun.stage_attempt}`,
             rerun.previous_executor && `was on executor ${rerun.previous_executor}`, duration(rerun.seconds)])));
    };
    const label = [element("b", "", `stage ${share.stage}`), share.name && ` (${share.name})`, ": ", dotted([
        share.reruns.length && counted(share.reruns.length, "rerun"), share.failed_tasks && counted(share.failed_tasks, "failed task"),
        share.losing_copies && counted(share.losing_copies, "losing attempt")])];
    return share.reruns.length ? disclosure(label, () => list(share.reruns, describeRerun)) : element("div", "", label);
}

function describeIncident(incident, index) {
    const stages = element("div", "");
    return element("div", "incident",
        element("b", "", `${index + 1}. ${incident.reason}`), " \u00b7 ", dotted([timeOfDay(incident.time), placeOf(incident)]),
        run && incident.event !== null && incident.event >= 0 && [" \u00b7 ", withLinks(`#${incident.event}`)],
        incident.message && element("div", "", incident.message),
        element("div", "quiet", dotted([
            `${duration(incident.task_seconds)} of task time`, `${duration(incident.wall_seconds)} until it was over`,
            incident.outputs_dropped && `${counted(incident.outputs_dropped, "output")} dropped`,
            incident.failed_tasks && counted(incident.failed_tasks, "failed task"),
            incident.reruns && `${counted(incident.reruns, "rerun")} (${causeCounts(incident.by_cause)})`])),
        stages, inPortions(stages, incident.stages, describeShare, 5));
}

function incidentList(application) {
    const incidents = element("div", "");
    return [incidents, inPortions(incidents, application.incidents, describeIncident, FIRST_INCIDENTS)];
}

function removalList({routine_removals: removals}) {
    return removals.length > 0 && disclosure(`${counted(removals.length, "routine removal")} of an executor, at no cost`, () =>
        list(removals, removal => element("li", "", dotted([timeOfDay(removal.time), placeOf(removal), removal.kind, removal.message]))));
}

// The trace numbers executors and stages in its own way, and knows neither hosts nor the time of day.
function nameRunAsSparkDoes() {
    run.startsAt = report.started && Date.parse(report.started) + run.firstMicrosecond / 1000;
    const known = new Set(report.executors.map(executor => executor.number));
    run.executors = [...new Set([...known, ...run.attempts.map(attempt => attempt.executor)])].sort((a, b) => a - b);
    report.executors.forEach(({number, id}) => run.executorNames.set(number, `executor ${id}`));
    const stages = new Map(run.stages.map(stage => [stage.name, stage]));
    report.stage_names.forEach(({trace_name, name}) => stages.has(trace_name) && (stages.get(trace_name).title ??= name));
    const byExecutor = items => new Map(items.map(item => [item.executor, item]));
    const losses = byExecutor(report.incidents.filter(incident => incident.kind === "executor_lost")), removals = byExecutor(report.routine_removals);
    const ids = new Map(report.executors.map(({number, id}) => [number, id]));
    for (const mark of run.marks.filter(mark => mark.executor !== null)) {
        const id = ids.get(mark.executor), known = losses.get(id) ?? removals.get(id);
        mark.routine = !losses.has(id) && (mark.routine || removals.has(id));
        run.remarks.set(mark.event, known && ` (${dotted([known.host, known.message])})`);
    }
    run.listsRoutineMarks = false;
}

function presentApplication() {
    nameRunAsSparkDoes();
    const failedJobs = report.job_results.filter(outcome => outcome !== "succeeded").length;
    drawSummary({
        verdict: report.verdict, caveat: caveatOf(report), name: report.name ?? report.log ?? page.name ?? "An application", reason: report.reason,
        facts: [report.spark_version && `Spark ${report.spark_version}`, report.application_id, report.user, timeOfDay(report.started),
                counted(report.job_results.length, "job") + (failedJobs ? ` (${figure(failedJobs)} did not succeed)` : ""),
                ...runFacts(), report.speculative_tasks && counted(report.speculative_tasks, "speculative attempt"), wasteFact(report)],
        problems: [...violationProblems(), ...applicationProblems(report)],
    });
    drawRules();
    const hasIncidents = report.incidents.length + report.routine_removals.length > 0;
    byId("findings").append(element("div", "",
        hasIncidents && section("incidents", counted(report.incidents.length, "incident"), incidentList(report), removalList(report)),
        costSections(report)));
}
