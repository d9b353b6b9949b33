// What is selected, and the panel that tells its history. A link to #event-41, #attempt-7 or #task-0-3 selects that.
const EVENTS_AROUND = 6;

// `task` has a stage and a partition; `attempt` and `event` are what the timeline marks. Any may be missing.
let selection = {};
let focusBeforeDetails = null;

// The violation's own causes, those that its message cites, and the recent past of the attempts that it blames.
function eventsLeadingTo(violation) {
    const {event, causes, message} = violation;
    const blamed = run.offendersOf(violation).flatMap(attempt =>
        [attempt.launchedAt, ...run.citedBy(run.whyItRan(attempt)), ...run.lastEventsNaming(attempt, event, EVENTS_AROUND)]);
    return [...new Set([...causes, ...run.citedBy(message), ...blamed, event])].filter(cause => cause >= 0).sort((a, b) => a - b);
}

function violationsOf({task, event}) {
    const isOfTask = attempt => attempt.stage === task?.stage && attempt.partition === task?.partition;
    return report.violations.filter(violation => violation.event === event || run.offendersOf(violation).some(isOfTask));
}

function describeSelection() {
    const {task, event} = selection, parts = [];
    const add = (title, items, draw, ifEmpty) => parts.push(element("h3", "", title), ...list(items, draw, ifEmpty));
    for (const violation of violationsOf(selection)) {
        parts.push(element("div", "bad", describeViolation(violation)));
    }
    if (event !== undefined) {
        const first = Math.max(0, event - EVENTS_AROUND), count = Math.min(run.eventCount, event + EVENTS_AROUND + 1) - first;
        add(`Around #${event}`, Array.from({length: count}, (_, index) => first + index), near => eventRow(near, event));
    }
    if (task) {
        add(`Attempts at ${run.taskName(task)}`, run.stages[task.stage].histories.get(task.partition) ?? [], attemptRow, "It never ran.");
        add("Its events", run.eventsOf(task), other => eventRow(other, event));
    }
    return parts;
}

function select(chosen) {
    selection = chosen;
    const {task, attempt, event} = chosen, isOpen = Boolean(task) || event !== undefined;
    byId("details").hidden = !isOpen;
    if (isOpen) {
        byId("details-title").textContent = event !== undefined ? `#${event} ${run.eventText(event)}` :
                                            attempt ? run.describeAttempt(attempt) : run.taskName(task);
        byId("details-body").replaceChildren(...describeSelection());
        byId("details-body").scrollTop = 0;
    }
    markSelectedCell();
    drawTimeline();
}

function selectAttempt(attempt) {
    select({task: attempt, attempt});
}

function selectEvent(event) {
    const attempt = run.attemptAt(event);
    select({task: attempt, attempt, event});
}

function closeDetails() {
    const hadFocus = byId("details").contains(document.activeElement);
    select({});
    if (hadFocus) {
        focusBeforeDetails?.focus();
    }
}

function focusDetails() {
    if (!byId("details").hidden) {
        if (document.activeElement !== document.body && !byId("details").contains(document.activeElement)) {
            focusBeforeDetails = document.activeElement;
        }
        byId("details-body").focus();
    }
}

function follow(hash) {
    const [, kind, number, partition] = /^#(event|attempt|task)-(\d+)(?:-(\d+))?$/.exec(hash) ?? [];
    if (kind === "event" && +number < run.eventCount) {
        selectEvent(+number);
    } else if (kind === "attempt" && +number < run.attempts.length) {
        selectAttempt(run.attempts[number]);
    } else if (kind === "task" && +partition < run.stages[number]?.partitions) {
        select({task: {stage: +number, partition: +partition}});
    } else {
        return;
    }
    keepSelectionInRange();
    focusDetails();
}

function setUpDetails() {
    // A click follows its link even if the address has that hash already.
    document.addEventListener("click", click => follow(click.target.closest("a")?.hash ?? ""));
    addEventListener("hashchange", () => follow(location.hash));
    document.addEventListener("keydown", key => key.key === "Escape" && closeDetails());
    byId("close").onclick = closeDetails;
    byId("show-on-timeline").onclick = zoomToSelection;
    follow(location.hash);
}
