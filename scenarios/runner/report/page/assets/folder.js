// All that `audit` found in many logs. The first report has the totals, and the rest are the applications, worst first.

function applicationCell(application) {
    return disclosure([application.name && `${application.name}: `, application.log, application.superseded && " (a later attempt exists)"], () => [
        element("p", "quiet", dotted([application.reason, application.spark_version && `Spark ${application.spark_version}`, timeOfDay(application.started)])),
        element("ol", "problems", application.violations.map(violation => element("li", "bad", describeViolation(violation))),
                applicationProblems(application)),
        incidentList(application), removalList(application), application.advice.map(describeAdvice),
    ]);
}

function rankingSection(applications) {
    const most = Math.max(applications[0]?.wasted_task_seconds ?? 0, 1e-9), holder = element("div", "");
    const filter = Object.assign(element("input", ""), {id: "find-log", type: "search", placeholder: "a log, a verdict, a cause", ariaLabel: "Find"});
    const draw = () => {
        const matches = matcher(filter.value.trim());
        const isFound = each => matches([each.log, each.name, each.verdict, `group ${each.group}`, ...wastesOf(each).map(waste => waste.label)].join(" "));
        holder.replaceChildren(table(applications.filter(isFound), [
            ["rank", each => each.rank, "number"],
            ["wasted", each => [duration(each.wasted_task_seconds), bar([["collateral", each.wasted_task_seconds]], most)], "number"],
            ["share", each => percent(each.wasted_task_seconds, each.task_seconds), "number"],
            ["verdict", each => badge(each.verdict, caveatOf(each))],
            ["mostly", each => wastesOf(each)[0]?.label ?? ""],
            ["group", each => each.group, "number"],
            ["log", applicationCell, "long"],
        ]));
    };
    filter.oninput = draw;
    draw();
    const made = section("ranking", "Applications, by wasted task time", holder);
    made.firstChild.append(filter);
    return made;
}

function groupSection(groups) {
    return groups.length > 0 && section("groups", "Recurring jobs", table(groups, [
        ["group", group => group.group, "number"],
        ["job", group => group.name ?? group.file ?? ""],
        ["runs", group => figure(group.runs), "number"],
        ["with waste", group => figure(group.wasteful_runs), "number"],
        ["wasted", group => `${duration(group.wasted_task_seconds)} (${percent(group.wasted_task_seconds, group.task_seconds)})`, "number"],
        ["try", group => group.advice[0]?.setting ?? ""],
        ["worst log", group => group.worst_log, "long"],
    ]));
}

function presentFolder() {
    const applications = reports.slice(1), withVerdict = verdict => applications.filter(each => each.verdict === verdict);
    drawSummary({
        verdict: report.verdict, name: page.name, reason: report.reason,
        caveat: applications.map(caveatOf).find(Boolean) ?? "",
        facts: [counted(report.applications, "application"), causeCounts(report.verdicts), wasteFact(report)],
        problems: [
            ...withVerdict("fail").map(each => problem("bad", `${each.log}:`, each.reason)),
            ...report.unreadable.map(({path, message}) => problem("bad", `${path} was not read:`, message)),
            ...withVerdict("inconclusive").map(each => problem("warn", `${each.log}:`, each.reason)),
        ],
    });
    byId("findings").append(element("div", "", rankingSection(applications), costSections(report),
        groupSection(report.groups.filter(group => group.runs > 1)),
        report.skipped.length > 0 && section("skipped", "Skipped", list(report.skipped, ({path, message}) => element("li", "", `${path}: ${message}`)))));
}
