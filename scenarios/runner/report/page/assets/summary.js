// The top of the page: the verdict, and all that went wrong, worst first.
const TONES = {pass: "good", fail: "bad", error: "bad", xfail: "warn", inconclusive: "warn"};
const MOST_PROBLEMS = 8;

function problem(tone, title, ...text) {
    return element("li", tone, element("b", "", title), " ", text);
}

// A pass with something to read beside it is not green.
function badge(verdict, caveat = "") {
    const isQualified = verdict === "pass" && caveat;
    return element("span", `badge ${isQualified ? "warn" : TONES[verdict] ?? "warn"}`,
                   verdict === "fail" ? "FAIL" : verdict, isQualified && `, but ${caveat}`);
}

function drawSummary({verdict, caveat, name, reason, facts, problems}) {
    byId("verdict").append(badge(verdict, caveat));
    byId("verdict").dataset.verdict = verdict;
    byId("name").textContent = name;
    document.title = `${name} - restage`;
    byId("reason").textContent = problems.some(item => item.textContent.includes(reason)) ? "" : reason ?? "";
    byId("facts").textContent = dotted(facts);
    byId("problems").after(inPortions(byId("problems"), problems, item => item, MOST_PROBLEMS));
}

function describeViolation(violation) {
    const {rule, event, message, allowed_by: traits} = violation;
    return [element("b", "", `${rule} broken`, run && event >= 0 && [" at ", withLinks(`#${event}`)], ":"), " ", withLinks(message),
            traits.length > 0 && element("div", "quiet", `A design with ${traits.join(" and ")} would allow it.`),
            run && element("div", "short", list(eventsLeadingTo(violation), cause => eventRow(cause)))];
}

const violationProblems = () => report.violations.map(violation => element("li", "bad", describeViolation(violation)));

const abortProblems = () => run.marks.filter(mark => mark.type === "job_aborted").map(({event}) =>
    problem("warn", "A job aborted", "at ", withLinks(`#${event}`), `: ${run.eventText(event)}`));

function drawRules() {
    for (const [rule, status] of Object.entries(report.rules)) {
        const isJudged = status === "held" || status === "broken";
        const chip = element("span", isJudged ? status : "", rule, !isJudged && ` (${status})`);
        chip.title = rule in report.lacking ? `for lack of ${report.lacking[rule]}` : status;
        byId("rules").append(chip);
    }
    const used = (report.trait_costs ?? []).filter(cost => cost.uses > 0);
    if (used.length) {
        byId("rules").after(element("p", "quiet", "Allowed by the declared design: ", dotted(used.map(cost =>
            `${cost.trait}, ${counted(cost.uses, "time")}${cost.tasks ? ` (${counted(cost.tasks, "task")}, ${duration(cost.task_seconds)})` : ""}`))));
    }
    const lacking = Object.entries(report.lacking);
    if (lacking.length) {
        byId("rules").after(disclosure(element("span", "quiet", `Why ${counted(lacking.length, "rule")} could not be judged`), () =>
            lacking.map(([rule, events]) => element("div", "quiet", `${rule}: for lack of ${events}`))));
    }
}

const runFacts = () => [counted(run.executors.length, "executor"), counted(run.attempts.length, "attempt"),
                        counted(run.eventCount, "event"), run.seconds > 0 && duration(run.seconds)];

// A kept trace carries its run's verdict where the rules alone would give another.
function presentRun() {
    const verdict = run.verdict ?? report.verdict, aborts = abortProblems();
    drawSummary({
        verdict, name: page.name ?? "A run", reason: report.why_inconclusive,
        caveat: aborts.length ? "a job aborted" : report.violations.length ? "a rule was broken, as expected" : "",
        facts: [`engine ${run.engine}`, run.defect && `defect ${run.defect}`, run.scheduler && `scheduler ${run.scheduler}`,
                `${run.recovery} recovery`, ...runFacts()],
        problems: [
            ...(run.whyUnsound ? [problem("bad", "The trace cannot be trusted:", withLinks(run.whyUnsound))] : []),
            ...run.failures.map(failure => problem(TONES[verdict], "The run failed a check.", withLinks(failure))),
            ...violationProblems(),
            ...(report.cut_short ? [problem("warn", "The trace is cut off.", "This is all that it holds.")] : []),
            ...aborts,
        ],
    });
    drawRules();
}

function presentVerify() {
    const describe = finding => [
        finding.message,
        element("div", "quiet", dotted([finding.stage, finding.operators.join(" > "), finding.call_site])),
        finding.faults && element("div", "quiet", `Repeat it with: restage submit --faults ${finding.faults}`),
    ];
    drawSummary({
        verdict: report.verdict, name: page.name, facts: [`the application ran ${counted(report.runs, "time")}`],
        problems: [
            ...report.findings.map(finding => problem(finding.confirmed ? "bad" : "warn",
                                                      finding.confirmed ? "Confirmed by a real fault:" : "Not confirmed:", describe(finding))),
            ...report.unchecked.map(unseen => problem("warn", "Not checked:", unseen)),
            ...(report.notes ?? []).map(note => problem("warn", "Note:", note)),
        ],
    });
}
