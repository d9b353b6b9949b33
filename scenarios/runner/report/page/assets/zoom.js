// The timeline's pointer, keys and buttons.
const DRAG_PIXELS = 6;

const earlierRanges = [];

function showRange([from, to]) {
    const [, end] = wholeRange(), width = clamp(to - from, timeline.axis === "events" ? 2 : 1e-5, end);
    const start = clamp((from + to - width) / 2, 0, Math.max(0, end - width));
    timeline.range = width >= end ? null : [start, start + width];
    byId("zoom-back").disabled = earlierRanges.length === 0;
    for (const id of ["whole-run", "zoom-out", "pan-left", "pan-right"]) {
        byId(id).ariaDisabled = String(!timeline.range);
    }
    drawTimeline();
}

function moveTo(range) {
    earlierRanges.push(currentRange());
    showRange(range);
}

function stepBack() {
    showRange(earlierRanges.pop() ?? wholeRange());
}

function selectedPosition() {
    const {event, attempt, task} = selection, last = task && run.stages[task.stage].histories.get(task.partition)?.at(-1);
    return event !== undefined ? positionOf(event) : (attempt ?? last)?.start;
}

// About the selection, if that is in view.
function zoom(factor) {
    const [from, to] = currentRange(), selected = selectedPosition();
    const centre = selected >= from && selected <= to ? selected : (from + to) / 2;
    moveTo([centre - (to - from) * factor / 2, centre + (to - from) * factor / 2]);
}

function pan(widths) {
    const [from, to] = currentRange();
    moveTo([from, to].map(edge => edge + (to - from) * widths));
}

function keepSelectionInRange() {
    const [from, to] = currentRange(), selected = selectedPosition();
    if (selected < from || selected > to) {
        pan((selected - (from + to) / 2) / (to - from));
    }
}

function zoomToSelection() {
    const history = selection.task && run.stages[selection.task.stage].histories.get(selection.task.partition);
    const edges = (selection.attempt ? [selection.attempt] : history ?? []).flatMap(attempt => [attempt.start, attempt.end]);
    if (selection.event !== undefined) {
        edges.push(...[-20, 20].map(by => positionOf(clamp(selection.event + by, 0, run.eventCount - 1))));
    }
    if (edges.length) {
        const from = Math.min(...edges), to = Math.max(...edges);
        moveTo([from - (to - from), to + (to - from)]);
        byId("timeline").scrollIntoView({block: "nearest"});
    }
}

// Along its executor's row, or to the nearest attempt of the next row that has any.
function selectNeighbour(along, across) {
    const rows = timeline.rows.filter(row => row.attempts.length), {attempt} = selection;
    if (!attempt) {
        const [from] = currentRange(), ahead = run.attempts.filter(other => other.end >= from);
        const first = ahead.reduce((best, other) => emphasisOf(other) > emphasisOf(best) ? other : best, ahead[0]);
        return first && selectAttempt(first);
    }
    const {attempts} = rows[clamp(rows.indexOf(timeline.rowOf.get(attempt.executor)) + across, 0, rows.length - 1)];
    const distance = other => Math.abs(other.launchedAt - attempt.launchedAt);
    const nearest = attempts.reduce((best, other) => distance(other) < distance(best) ? other : best);
    selectAttempt(attempts[clamp(attempts.indexOf(nearest) + along, 0, attempts.length - 1)]);
    keepSelectionInRange();
}

function shapeUnder({offsetX: x, offsetY: y}) {
    const within = slack => shape => x >= shape.x - slack && x <= shape.x + shape.width + slack &&
                                     y >= shape.y - slack / 2 && y <= shape.y + shape.height + slack / 2;
    return timeline.shapes.findLast(within(0)) ?? timeline.shapes.findLast(within(2)) ?? {};
}

function describeShape({attempt, event}) {
    if (attempt) {
        return [run.describeAttempt(attempt), run.whyItRan(attempt), run.howItEnded(attempt)].filter(Boolean).join("\n");
    }
    return event === undefined ? "" : `#${event} ${run.eventText(event)}`;
}

function setUpPointer(canvas) {
    const band = byId("band");
    let press = null;
    const release = () => {
        press = null;
        band.hidden = true;
    };
    canvas.onpointerdown = pointer => {
        press = {x: pointer.offsetX, range: currentRange(), pans: pointer.shiftKey || pointer.button === 1};
        canvas.setPointerCapture(pointer.pointerId);
    };
    canvas.onpointermove = pointer => {
        showTip(pointer, press ? "" : describeShape(shapeUnder(pointer)));
        if (press?.pans) {
            showRange(press.range.map(edge => edge + positionAt(press.x) - positionAt(pointer.offsetX)));
        } else if (press) {
            band.hidden = Math.abs(pointer.offsetX - press.x) <= DRAG_PIXELS;
            Object.assign(band.style, {left: `${Math.min(press.x, pointer.offsetX)}px`, width: `${Math.abs(pointer.offsetX - press.x)}px`});
        }
    };
    canvas.onpointerup = pointer => {
        const {attempt, event} = shapeUnder(pointer);
        if (press?.pans) {
            earlierRanges.push(press.range);
            showRange(currentRange());
        } else if (press && Math.abs(pointer.offsetX - press.x) > DRAG_PIXELS) {
            moveTo([press.x, pointer.offsetX].sort((a, b) => a - b).map(positionAt));
        } else if (event !== undefined) {
            selectEvent(event);
        } else {
            select({task: attempt, attempt});
        }
        release();
    };
    canvas.onpointercancel = release;
    canvas.onpointerleave = pointer => showTip(pointer, null);
}

function showAxis() {
    timeline.axis = byId("axis").value;
    earlierRanges.length = 0;
    layOutRows();
    showRange(wholeRange());
}

function setUpTimeline() {
    const moves = {"zoom-in": () => zoom(0.5), "zoom-out": () => zoom(2), "pan-left": () => pan(-0.5), "pan-right": () => pan(0.5),
                   "zoom-back": stepBack, "whole-run": () => moveTo(wholeRange())};
    Object.entries(moves).forEach(([id, move]) => byId(id).onclick = move);
    const read = () => {
        selectNeighbour(0, 0);
        focusDetails();
    };
    onKeys(byId("timeline"), {
        "+": moves["zoom-in"], "=": moves["zoom-in"], "-": moves["zoom-out"], Backspace: stepBack, Home: moves["whole-run"],
        "Shift+ArrowLeft": moves["pan-left"], "Shift+ArrowRight": moves["pan-right"],
        ArrowLeft: () => selectNeighbour(-1, 0), ArrowRight: () => selectNeighbour(1, 0),
        ArrowUp: () => selectNeighbour(0, -1), ArrowDown: () => selectNeighbour(0, 1), Enter: read, " ": read,
    });
    setUpPointer(byId("timeline"));
    Object.assign(byId("axis"), {hidden: !run.hasTimes, value: run.hasTimes && run.seconds >= 1 ? "seconds" : "events", onchange: showAxis});
    drawLegend();
    showAxis();
}
