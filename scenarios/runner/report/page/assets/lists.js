// A run as rows of text: why tasks ran again, what that came to, every event, and the filter over them.

// The text, with each #41 as a link to that event.
function withLinks(text) {
    return text.split(/(?<!\w)(#\d+)/).map((piece, index) =>
        index % 2 && +piece.slice(1) < run?.eventCount ? link(`event-${piece.slice(1)}`, piece) : piece);
}

function eventRow(event, here) {
    const className = run.offendingEvents.has(event) ? "offending" : event === here ? "here" : "";
    return element("li", className, link(`event-${event}`, `#${event}`), element("span", "", run.eventText(event)));
}

function attemptRow(attempt) {
    const ending = run.howItEnded(attempt);
    return element("li", attempt.offends ? "offending" : "", link(`attempt-${attempt.index}`, `#${attempt.launchedAt}`),
                   swatch(attempt.offends ? "offending" : attempt.fate),
                   element("div", "", withLinks(run.whyItRan(attempt)),
                           element("div", "quiet", withLinks(run.describeAttempt(attempt)), ending && ` \u2014 ${ending}`)));
}

function drawCosts() {
    const needed = ["lost", "rollback"], total = fates => sum(fates.map(fate => run.launches[fate]));
    const line = (className, number, ...label) => element("div", className, label, element("b", "", figure(number)));
    const shares = fates => bar(fates.map(fate => [fate, run.launches[fate]]), total(RERUNS));
    byId("costs").append(line("cost", total(needed), "Needed"), shares(needed), line("cost", total(RERUNS), "Actual"), shares(RERUNS));
    for (const fate of [...RERUNS, "retried", "speculated"].filter(fate => run.launches[fate] > 0)) {
        const remark = RERUNS.includes(fate) ? "" : " (had not finished)";
        byId("costs").append(line("cost quiet", run.launches[fate], swatch(fate), FATES[fate], remark));
    }
}

// Case does not matter, and "executor 3" does not find executor 31.
function matcher(wanted) {
    const escaped = wanted.replace(/[^\p{L}\p{N}_]/gu, character => `\\u{${character.codePointAt(0).toString(16)}}`);
    const pattern = new RegExp(`${/^\d/.test(wanted) ? "(?<!\\d)" : ""}${escaped}${/\d$/.test(wanted) ? "(?!\\d)" : ""}`, "iu");
    return text => pattern.test(text);
}

function drawFound() {
    const wanted = byId("filter").value.trim(), matches = matcher(wanted);
    // A rerun is also found by the words of what caused it, such as an executor's reason for dying.
    const isFound = attempt => {
        const cause = run.whyItRan(attempt);
        return [cause, run.describeAttempt(attempt), run.howItEnded(attempt), ...run.citedBy(cause).map(run.eventText)].some(matches);
    };
    const isRemarkable = attempt => attempt.fate !== "once" || attempt.offends || attempt.outcome === "failed";
    const found = run.attempts.filter(wanted ? isFound : isRemarkable);
    const attempts = [...found.filter(isRemarkable), ...found.filter(attempt => !isRemarkable(attempt))];
    const events = run.eventsWhere(event => !wanted || matches(`#${event} ${run.eventText(event)}`));
    byId("causes").replaceChildren(...list(attempts, attemptRow, wanted ? "No attempt matches." : "Nothing failed or ran twice."));
    byId("events").replaceChildren(...list(events, event => eventRow(event), "No event matches."));
}

function drawMarkList() {
    const notable = run.marks.filter(mark => !mark.routine), routine = run.marks.filter(mark => mark.routine);
    const rows = marks => list(marks, mark => eventRow(mark.event));
    byId("marks").append(...rows(notable));
    if (routine.length && run.listsRoutineMarks) {
        const executors = new Set(routine.map(mark => mark.executor)).size;
        byId("marks").append(disclosure(`${counted(executors, "routine removal")} of an executor, which cost nothing`, () => rows(routine)));
    }
}

function setUpLists() {
    byId("filter").oninput = drawFound;
    drawMarkList();
    drawCosts();
    drawFound();
}
