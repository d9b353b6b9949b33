// Paints the attempts of each executor against events or wall time. zoom.js moves the range.
const TOP = 16, AXIS_HEIGHT = 22, RIGHT = 12, MOST_ROWS = 250, MOST_LANES = 64;
// Up to this many are widened to stay visible. More would hide the true proportions.
const MOST_WIDENED = 1500;

const timeline = {axis: "events", range: null, rows: [], gutter: 0, shapes: [], labels: []};

const positionOf = event => timeline.axis === "events" ? event : run.times[event];
const wholeRange = () => [0, (timeline.axis === "events" ? run.eventCount - 1 : run.seconds) || 1];
const currentRange = () => timeline.range ?? wholeRange();
const plotWidth = () => Math.max(1, byId("timeline").clientWidth - timeline.gutter - RIGHT);

function xOf(position) {
    const [from, to] = currentRange();
    return timeline.gutter + (position - from) / (to - from) * plotWidth();
}

function positionAt(x) {
    const [from, to] = currentRange();
    return from + (x - timeline.gutter) / plotWidth() * (to - from);
}

// Attempts that overlap on a row take separate lanes.
function layOutRows() {
    const inRow = Math.ceil(run.executors.length / MOST_ROWS), rows = [];
    timeline.rowOf = new Map();
    run.executors.forEach((executor, index) => {
        const row = rows[Math.floor(index / inRow)] ??= {first: executor, attempts: [], ends: []};
        row.name = row.first === executor ? run.executorName(executor) : `${row.first} to ${executor}`;
        timeline.rowOf.set(executor, row);
    });
    for (const attempt of run.attempts) {
        const row = timeline.rowOf.get(attempt.executor);
        attempt.start = positionOf(attempt.launchedAt);
        attempt.end = Math.max(attempt.start, positionOf(attempt.endedAt));
        const free = row.ends.findIndex(busyUntil => busyUntil <= attempt.start);
        attempt.lane = free >= 0 ? free : row.ends.length < MOST_LANES ? row.ends.length : attempt.index % MOST_LANES;
        row.ends[attempt.lane] = attempt.end;
        row.attempts.push(attempt);
    }
    let top = TOP;
    for (const row of rows) {
        row.top = top;
        row.height = rows.length > 48 ? 4 : rows.length > 12 ? 12 : clamp(row.ends.length * 14, 22, 70);
        top += row.height + (rows.length > 48 ? 1 : 5);
    }
    Object.assign(timeline, {rows, bottom: top});
}

// With as many digits as tell neighbours `step` apart.
function positionName(position, step) {
    if (timeline.axis === "events") {
        return `#${Math.round(position)}`;
    }
    const digitsFor = unit => clamp(Math.ceil(-Math.log10(step / unit) - 1e-9), 0, 9);
    if (run.startsAt && digitsFor(1) <= 3) {
        return new Date(Math.round(run.startsAt + position * 1000)).toISOString().slice(step >= 3600 ? 5 : 11, digitsFor(1) ? 20 + digitsFor(1) : 19).replace("T", " ");
    }
    return run.seconds < 1 ? `${(position * 1000).toFixed(digitsFor(0.001))} ms` : `${position.toFixed(digitsFor(1))} s`;
}

function drawAxis(context, colours) {
    const [from, to] = currentRange(), canvasWidth = byId("timeline").clientWidth;
    const room = context.measureText(positionName(to, (to - from) / 10)).width + 28;
    const rough = (to - from) / clamp(Math.floor(plotWidth() / room), 1, 8), power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(timeline.axis === "events" ? 1 : 0, power * [1, 2, 5, 10].find(factor => power * factor >= rough * (1 - 1e-9)));
    timeline.labels = [];
    // Times of day are round by the clock, not from the run's start.
    const shift = timeline.axis === "seconds" && run.startsAt ? run.startsAt / 1000 % step : 0;
    for (let tick = Math.ceil((from + shift) / step); tick * step - shift <= to; tick++) {
        const text = positionName(tick * step - shift, step), x = xOf(tick * step - shift), width = context.measureText(text).width;
        const left = clamp(x - width / 2, 0, canvasWidth - width);
        context.fillStyle = colours.line;
        context.fillRect(x, TOP, 1, timeline.bottom - TOP);
        if (left > (timeline.labels.at(-1)?.right ?? -Infinity) + 4) {
            context.fillStyle = colours.quiet;
            context.fillText(text, left, timeline.bottom + 10);
            timeline.labels.push({text, left, right: left + width});
        }
    }
    byId("range").textContent = `${[from, to].map(edge => positionName(edge, step / 10)).join(" to ")}` +
                                `${timeline.axis === "seconds" && run.startsAt ? " UTC" : ""}.`;
}

function drawRowNames(context, colours) {
    context.fillStyle = colours.quiet;
    let free = 0;
    for (const row of timeline.rows) {
        const middle = row.top + row.height / 2;
        if (middle >= free) {
            context.fillText(shortRowName(row), 0, middle, timeline.gutter - 8);
            free = middle + 12;
        }
    }
}

const shortRowName = row => byId("timeline").clientWidth < 500 ? row.name.replace(/^executor /, "") : row.name;

const isSelected = attempt => attempt.stage === selection.task?.stage && attempt.partition === selection.task.partition;
const emphasisOf = attempt => attempt.offends ? RANK.offending : attempt.outcome === "failed" ? RANK.failed : RANK[attempt.fate];

// An attempt that did not succeed is hollow. One that failed has an outline of its own colour, which is all
// that shows of a narrow one.
function drawAttempt(context, colours, shape) {
    const {x, y, width, height, attempt} = shape, fate = attempt.offends ? "offending" : attempt.fate;
    const failed = attempt.outcome === "failed" && !attempt.offends;
    const hollow = attempt.outcome !== "succeeded" && !attempt.offends && width > 5 && height > 5;
    shape.colour = failed ? "failed" : fate;
    context.fillStyle = colours[shape.colour];
    context.fillRect(x, y, width, height);
    if (hollow) {
        context.fillStyle = colours.card;
        context.fillRect(x + 1.5, y + 1.5, width - 3, height - 3);
    }
    const left = Math.max(x, timeline.gutter), room = x + width - left - 6;
    if (height > 11 && room > 24 && context.measureText(run.taskName(attempt)).width < room) {
        context.fillStyle = hollow ? colours.ink : inkOn(colours[shape.colour]);
        context.fillText(run.taskName(attempt), left + 4, y + height / 2 + 0.5);
    }
}

function drawAttempts(context, colours) {
    const [from, to] = currentRange(), scale = plotWidth() / (to - from);
    const visible = run.attempts.filter(attempt => attempt.end >= from && attempt.start <= to);
    const layers = FATE_ORDER.map(() => []);
    visible.forEach(attempt => layers[emphasisOf(attempt)].push(attempt));
    layers.forEach((layer, rank) => {
        const isFew = layer.length <= MOST_WIDENED, least = !isFew ? 0 : rank > RANK.once ? 3 : 1;
        for (const attempt of layer) {
            const row = timeline.rowOf.get(attempt.executor), lane = row.height / row.ends.length;
            const width = (attempt.end - attempt.start) * scale;
            const shape = {x: timeline.gutter + (attempt.start - from) * scale, y: row.top + attempt.lane * lane,
                           width: Math.max(width > 3 ? width - 1 : width, least), height: Math.max(lane > 4 ? lane - 1 : lane, least), attempt};
            drawAttempt(context, colours, shape);
            timeline.shapes.push(shape);
        }
    });
    context.strokeStyle = colours.ink;
    for (const {x, y, width, height, attempt} of timeline.shapes.filter(shape => isSelected(shape.attempt))) {
        context.lineWidth = attempt === selection.attempt ? 3 : 1.5;
        context.strokeRect(x - 1, y - 1, width + 2, height + 2);
    }
}

// One mark stands for all of its kind at that pixel.
function drawMarks(context, colours) {
    const drawn = new Set();
    const draw = ({event, executor}, colour, withLine) => {
        const x = Math.round(xOf(positionOf(event))), row = timeline.rowOf.get(executor), key = `${x} ${row?.top} ${colour}`;
        if (x < timeline.gutter - 1 || x > timeline.gutter + plotWidth() + 1 || drawn.has(key)) {
            return;
        }
        drawn.add(key);
        context.fillStyle = colours[colour];
        context.fill(new Path2D(`M${x - 5} 3h10l-5 9z`));
        if (withLine) {
            context.fillRect(x - 0.5, TOP - 4, 1, timeline.bottom - TOP);
        }
        if (row) {
            context.fillRect(x - 1.5, row.top, 3, row.height);
        }
        timeline.shapes.push({x: x - 5, y: 0, width: 10, height: TOP, event, colour});
    };
    const notable = run.marks.filter(mark => !mark.routine);
    run.marks.filter(mark => mark.routine).forEach(mark => draw(mark, "quiet", false));
    notable.forEach(mark => draw(mark, "bad", notable.length <= 40));
    run.offendingEvents.forEach(event => draw({event}, "offending", true));
    if (selection.event !== undefined) {
        draw(selection, "link", true);
    }
}

function drawTimeline() {
    const canvas = byId("timeline"), width = canvas.clientWidth, context = sizedContext(canvas, width, timeline.bottom + AXIS_HEIGHT);
    const colours = Object.fromEntries([...FATE_ORDER, "ink", "quiet", "line", "bad", "card", "link"].map(name => [name, colourOf(name)]));
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    timeline.gutter = Math.min(width / 4, Math.max(0, ...timeline.rows.map(row => context.measureText(shortRowName(row)).width))) + 14;
    timeline.shapes = [];
    drawAxis(context, colours);
    drawRowNames(context, colours);
    context.clip(new Path2D(`M${timeline.gutter - 6} 0H${width}V${timeline.bottom}H${timeline.gutter - 6}z`));
    drawAttempts(context, colours);
    drawMarks(context, colours);
}

function drawLegend() {
    const isUsed = fate => run.launches[fate] > 0 || run.stages.some(stage => stage.counts[fate] > 0) ||
                           (fate === "failed" && run.attempts.some(attempt => attempt.outcome === "failed"));
    byId("legend").append(...FATE_ORDER.filter(isUsed).map(fate => element("span", "", swatch(fate), FATES[fate])),
                          element("span", "", element("span", "swatch hollow"), "hollow: did not succeed"));
}
