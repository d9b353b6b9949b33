// Draws what show/page_data.c wrote. Text from the run reaches the page only as text nodes.
"use strict";

const FATES = ["not run", "ran once", "lost, not redone", "second copy", "retried", "lost, redone",
               "rolled back", "collateral", "needless"];
const [ONCE, SPECULATED, RETRIED, LOST, ROLLBACK, COLLATERAL, NEEDLESS] = [1, 3, 4, 5, 6, 7, 8];
const MOST_STAGES = 120;
const CAUSES_AT_A_TIME = 200;
const GUTTER = 96, TOP = 16, AXIS = 22, ROW_GAP = 6;

const byId = id => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const attempts = run.attempts
    .map(([stage, partition, number, executor, first, last, fate, start, end, failure, cause]) =>
        ({stage, partition, number, executor, events: [first, last], seconds: [start, end], fate, failure, cause}))
    .sort((a, b) => a.events[0] - b.events[0]);
const launches = FATES.map((_, fate) => run.stages.reduce((sum, stage) => sum + stage.launches[fate], 0));
const view = {axis: "events", range: null, selection: null, causes: CAUSES_AT_A_TIME, allStages: false, shapes: []};

const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const figure = number => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const duration = seconds => seconds < 1 ? `${+(seconds * 1000).toPrecision(3)} ms` : `${+seconds.toPrecision(4)} s`;
const taskName = attempt => `${run.stages[attempt.stage].name}[${attempt.partition}]`;

function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) {
        made.className = className;
    }
    made.append(...children);
    return made;
}

function patch(className, fate) {
    const made = element("span", className);
    made.style.background = `var(--fate${fate})`;
    return made;
}

function palette() {
    const style = getComputedStyle(document.documentElement);
    const read = name => style.getPropertyValue(`--${name}`);
    return {fates: FATES.map((_, fate) => read(`fate${fate}`)), ink: read("ink"), quiet: read("quiet"),
            line: read("line"), bad: read("bad"), card: read("card")};
}

function sizedContext(canvas, width, height) {
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.style.height = `${height}px`;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
}

function showTip(pointer, text) {
    const tip = byId("tip");
    tip.hidden = !text;
    tip.textContent = text ?? "";
    tip.style.left = `${Math.max(0, Math.min(pointer.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(pointer.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

function select(selection) {
    view.selection = selection;
    view.causes = CAUSES_AT_A_TIME;
    drawCauses();
    drawTimeline();
}

function isSelected(attempt) {
    const {stage, from, to} = view.selection;
    return attempt.stage === stage && attempt.partition >= from && attempt.partition <= to;
}

function selectionName({stage, from, to}) {
    return `${run.stages[stage].name}[${from === to ? from : `${from} to ${to}`}]`;
}

function drawHeader() {
    const broken = run.violations !== "";
    byId("name").textContent = run.name ?? "A run";
    document.title = `${byId("name").textContent} - restage`;
    byId("verdict").textContent = broken ? "FAIL" : "pass";
    byId("verdict").className = broken ? "broken" : "";
    byId("facts").textContent = [
        `engine ${run.engine}`, run.defect && `defect ${run.defect}`, `${run.recovery} recovery`,
        counted(run.executors, "executor"), counted(sum(launches), "attempt"), counted(run.events, "event"),
        run.seconds > 0 && duration(run.seconds),
    ].filter(Boolean).join(" \u00b7 ");
    for (const [rule, status] of Object.entries(run.rules)) {
        const judged = !(rule in run.lacking);
        const chip = element("span", judged ? status : "", judged ? rule : `${rule} (not judged)`);
        chip.title = judged ? status : `for lack of ${run.lacking[rule]}`;
        byId("rules").append(chip);
    }
    byId("violations").hidden = !broken;
    byId("violations").textContent = run.violations;
    FATES.forEach((name, fate) => {
        if (launches[fate] > 0 || run.stages.some(stage => stage.cells.includes(fate))) {
            byId("legend").append(element("span", "", patch("swatch", fate), name));
        }
    });
}

function partitionGrid(index, colours) {
    const {cells, cellSize, partitions} = run.stages[index];
    const pitch = Math.max(3, Math.min(22, Math.floor(Math.sqrt(24000 / cells.length))));
    const columns = Math.max(1, Math.min(cells.length, Math.floor((cells.length > 64 ? 300 : 176) / pitch)));
    const canvas = element("canvas", "");
    const context = sizedContext(canvas, columns * pitch, Math.ceil(cells.length / columns) * pitch);
    canvas.style.width = `${columns * pitch}px`;
    const side = pitch - (pitch > 12 ? 3 : pitch > 3 ? 1 : 0);
    [...cells].forEach((fate, cell) => {
        context.fillStyle = colours.fates[fate];
        context.fillRect(cell % columns * pitch, Math.floor(cell / columns) * pitch, side, side);
    });
    const under = pointer => {
        const cell = Math.floor(pointer.offsetY / pitch) * columns + Math.floor(pointer.offsetX / pitch);
        const to = Math.min((cell + 1) * cellSize, partitions) - 1;
        return cells[cell] ? {stage: index, from: cell * cellSize, to, fate: cells[cell]} : null;
    };
    canvas.onpointermove = pointer => {
        const cell = under(pointer);
        showTip(pointer, cell && `${selectionName(cell)}: ${cellSize > 1 ? "at worst, " : ""}${FATES[cell.fate]}`);
    };
    canvas.onpointerleave = pointer => showTip(pointer, null);
    canvas.onclick = pointer => select(under(pointer));
    return canvas;
}

function stageCard(index, colours) {
    const stage = run.stages[index];
    const repeats = counted(sum(stage.launches.slice(SPECULATED)), "repeat");
    const summed = stage.cellSize > 1 ? `${repeats}; a cell is the worst of ${figure(stage.cellSize)}` : "";
    return element("div", `stage ${stage.kind}`, element("b", "", stage.name),
                   element("div", "quiet", `${stage.kind}, ${counted(stage.partitions, "partition")}`),
                   element("div", "quiet", summed), partitionGrid(index, colours));
}

// Of a huge graph, the stages with most repeats stand for the rest until all are asked for.
function stagesToDraw() {
    const all = [...run.stages.keys()];
    const repeats = run.stages.map(stage => sum(stage.launches.slice(SPECULATED)));
    const few = view.allStages ? all : all.sort((a, b) => repeats[b] - repeats[a]).slice(0, MOST_STAGES);
    byId("all-stages").hidden = few.length === run.stages.length;
    byId("all-stages").textContent = `Show all ${figure(run.stages.length)} stages`;
    return few.sort((a, b) => a - b);
}

function drawGraph() {
    const colours = palette(), cards = new Map(), depths = new Map(), columns = [];
    for (const index of stagesToDraw()) {
        const depth = run.stages[index].parents.reduce((most, parent) => Math.max(most, (depths.get(parent) ?? -1) + 1), 0);
        depths.set(index, depth);
        cards.set(index, stageCard(index, colours));
        (columns[depth] ??= element("div", "column")).append(cards.get(index));
    }
    const edges = byId("edges");
    byId("graph").replaceChildren(edges, ...columns);
    let outline = "";
    for (const [index, card] of cards) {
        for (const parent of run.stages[index].parents.map(parent => cards.get(parent)).filter(Boolean)) {
            const x0 = parent.offsetLeft + parent.offsetWidth, y0 = parent.offsetTop + parent.offsetHeight / 2;
            const x1 = card.offsetLeft - 1, y1 = card.offsetTop + card.offsetHeight / 2;
            outline += `M${x0} ${y0}C${x0 + 32} ${y0} ${x1 - 32} ${y1} ${x1} ${y1}m-6 -4l6 4l-6 4`;
        }
    }
    const path = document.createElementNS(edges.namespaceURI, "path");
    path.setAttribute("d", outline);
    edges.replaceChildren(path);
}

// Attempts that overlap on a row take separate lanes.
function layOutRows() {
    const rows = Array.from({length: Math.ceil(run.executors / run.executorsInRow)}, () => ({ends: []}));
    for (const attempt of attempts) {
        attempt.row = rows[Math.floor(attempt.executor / run.executorsInRow)];
        const [start, end] = attempt[view.axis], ends = attempt.row.ends;
        const free = ends.findIndex(busyUntil => busyUntil <= start);
        attempt.lane = free < 0 ? ends.length : free;
        ends[attempt.lane] = end;
    }
    let top = TOP;
    for (const row of rows) {
        row.top = top;
        row.height = rows.length > 12 ? 12 : Math.min(Math.max(row.ends.length * 14, 22), 70);
        top += row.height + ROW_GAP;
    }
    return rows;
}

function drawAxis(context, colours, [from, to], xOf, bottom) {
    const rough = (to - from) / 7, power = 10 ** Math.floor(Math.log10(rough));
    const round = power * [1, 2, 5, 10].find(factor => power * factor >= rough);
    const step = view.axis === "events" ? Math.max(1, round) : round;
    context.textAlign = "center";
    for (let tick = Math.ceil(from / step), drawn = 0; tick * step <= to && drawn < 12; tick++, drawn++) {
        context.fillStyle = colours.line;
        context.fillRect(xOf(tick * step), TOP, 1, bottom - TOP);
        context.fillStyle = colours.quiet;
        context.fillText(view.axis === "events" ? `#${tick * step}` : duration(tick * step), xOf(tick * step), bottom + 10);
    }
    context.textAlign = "left";
}

function drawLoad(context, colours, rows, xOf) {
    const load = run.load[view.axis], most = load.flat().reduce((a, b) => Math.max(a, b), 1);
    context.fillStyle = colours.fates[ONCE];
    load.forEach((slices, index) => slices.forEach((count, slice) => {
        const [left, right] = [slice, slice + 1].map(edge => Math.round(xOf(edge / slices.length * run[view.axis])));
        const height = count && Math.max(1, rows[index].height * count / most);
        context.fillRect(left, rows[index].top + rows[index].height - height, right - left, height);
    }));
}

function describeAttempt(attempt) {
    const took = run.seconds > 0 ? `, ${duration(attempt.seconds[1] - attempt.seconds[0])}` : "";
    return `${taskName(attempt)} attempt ${attempt.number} on executor ${attempt.executor}, ` +
           `#${attempt.events[0]} to #${attempt.events[1]}${took}`;
}

// An attempt that did not succeed is hollow.
function drawAttempt(context, colours, attempt, xOf) {
    const lane = attempt.row.height / attempt.row.ends.length;
    const x = xOf(attempt[view.axis][0]), y = attempt.row.top + attempt.lane * lane;
    const width = Math.max(xOf(attempt[view.axis][1]) - x - 1, attempt.fate > ONCE ? 2 : 1);
    const height = Math.max(lane - (lane > 4 ? 1 : 0), attempt.fate > ONCE ? 2 : 0);
    const hollow = attempt.failure && width > 4 && height > 4;
    context.globalAlpha = !view.selection || isSelected(attempt) ? 1 : 0.2;
    context.fillStyle = colours.fates[attempt.fate];
    context.fillRect(x, y, width, height);
    if (hollow) {
        context.fillStyle = colours.card;
        context.fillRect(x + 1.5, y + 1.5, width - 3, height - 3);
    }
    if (height > 11 && width > 30 && context.measureText(taskName(attempt)).width < width - 6) {
        context.fillStyle = !hollow && attempt.fate >= LOST ? "#fff" : colours.ink;
        context.fillText(taskName(attempt), x + 4, y + height / 2 + 0.5);
    }
    view.shapes.push({x, y, width, height, attempt});
}

function drawMark(context, colours, mark, x, rows, bottom) {
    const row = rows[Math.floor(mark.executor / run.executorsInRow)];
    context.fillStyle = colours.bad;
    context.fillRect(x - 0.5, TOP - 4, 1, bottom - TOP);
    context.fill(new Path2D(`M${x - 5} 3h10l-5 9z`));
    if (row) {
        context.fillRect(x - 2, row.top, 4, row.height);
    }
    view.shapes.push({x: x - 5, y: 0, width: 10, height: TOP, mark});
}

function drawTimeline() {
    const canvas = byId("timeline"), colours = palette(), rows = layOutRows(), width = canvas.clientWidth;
    const bottom = TOP + sum(rows.map(row => row.height + ROW_GAP));
    const context = sizedContext(canvas, width, bottom + AXIS);
    const [from, to] = view.range ?? [0, run[view.axis] || 1];
    const xOf = position => GUTTER + (position - from) / (to - from) * (width - GUTTER - 24);
    view.positionAt = x => from + (x - GUTTER) / (width - GUTTER - 24) * (to - from);
    view.shapes = [];
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    drawAxis(context, colours, [from, to], xOf, bottom);
    context.fillStyle = colours.quiet;
    rows.forEach((row, index) => {
        const first = index * run.executorsInRow, last = Math.min(first + run.executorsInRow, run.executors) - 1;
        context.fillText(first === last ? `executor ${first}` : `${first} to ${last}`, 0, row.top + row.height / 2);
    });
    context.clip(new Path2D(`M${GUTTER - 6} 0H${width}V${bottom}H${GUTTER - 6}z`));
    if (run.load) {
        drawLoad(context, colours, rows, xOf);
    }
    attempts.filter(attempt => attempt[view.axis][1] >= from && attempt[view.axis][0] <= to)
        .sort((a, b) => a.fate - b.fate)
        .forEach(attempt => drawAttempt(context, colours, attempt, xOf));
    context.globalAlpha = 1;
    run.marks.forEach(mark => drawMark(context, colours, mark, xOf(view.axis === "events" ? mark.event : mark.seconds), rows, bottom));
    byId("whole-run").hidden = !view.range;
}

function shapeUnder({offsetX: x, offsetY: y}) {
    return view.shapes.findLast(shape => x >= shape.x - 1 && x <= shape.x + shape.width + 1 &&
                                         y >= shape.y && y <= shape.y + shape.height + 1) ?? {};
}

function setUpTimeline() {
    const canvas = byId("timeline");
    let pressedAt = null;
    canvas.onpointerdown = pointer => {
        pressedAt = pointer.offsetX;
        canvas.setPointerCapture(pointer.pointerId);
    };
    canvas.onpointerup = pointer => {
        const {attempt} = shapeUnder(pointer), edges = [pressedAt ?? pointer.offsetX, pointer.offsetX];
        pressedAt = null;
        if (Math.abs(edges[0] - edges[1]) > 6) {
            view.range = edges.sort((a, b) => a - b).map(view.positionAt);
            drawTimeline();
        } else {
            select(attempt && {stage: attempt.stage, from: attempt.partition, to: attempt.partition});
        }
    };
    canvas.onpointermove = pointer => {
        const {attempt, mark} = shapeUnder(pointer);
        const lines = attempt ? [describeAttempt(attempt), attempt.cause, attempt.failure] : [mark?.text];
        showTip(pointer, pressedAt === null ? lines.filter(Boolean).join("\n") : "Let go to zoom");
    };
    canvas.onpointerleave = pointer => showTip(pointer, null);
    const showWholeRun = () => {
        view.axis = byId("axis").value;
        view.range = null;
        drawTimeline();
    };
    byId("whole-run").onclick = byId("axis").onchange = showWholeRun;
    byId("axis").hidden = !(run.seconds > 0);
    view.axis = byId("axis").value = run.seconds >= 1 ? "seconds" : "events";
    byId("timeline-note").textContent = (run.load ? "First runs are summed. " : "") +
        "Hollow: did not succeed. Drag to zoom; click for causes.";
    byId("marks").append(...run.marks.map(mark => element("li", "", `#${mark.event} ${mark.text}`)));
    if (run.markCount > run.marks.length) {
        byId("marks").append(element("li", "", `and ${figure(run.markCount - run.marks.length)} more`));
    }
}

function drawCosts() {
    const needed = [LOST, ROLLBACK], actual = [...needed, COLLATERAL, NEEDLESS];
    const total = fates => sum(fates.map(fate => launches[fate]));
    const line = (number, ...label) => element("div", "cost", ...label, element("b", "", figure(number)));
    const bar = fates => element("div", "bar", ...fates.map(fate => {
        const part = patch("", fate);
        part.style.width = `${100 * launches[fate] / (total(actual) || 1)}%`;
        return part;
    }));
    byId("costs").append(line(total(needed), "Needed"), bar(needed), line(total(actual), "Actual"), bar(actual));
    for (const fate of [...actual, RETRIED, SPECULATED].filter(fate => launches[fate] > 0)) {
        const row = line(launches[fate], patch("swatch", fate), FATES[fate], fate < LOST ? " (had not finished)" : "");
        row.classList.add("quiet");
        byId("costs").append(row);
    }
}

function causeItem(attempt) {
    const detail = [describeAttempt(attempt), attempt.failure].filter(Boolean).join("; ");
    const text = element("div", "", attempt.cause || `${taskName(attempt)} ran for the first time`);
    if (view.selection) {
        text.append(element("div", "quiet", detail));
    }
    return element("li", "", element("span", "quiet", `#${attempt.events[0]}`), patch("swatch", attempt.fate), text);
}

function drawCauses() {
    const wanted = byId("filter").value;
    const found = attempts.filter(view.selection ? isSelected : attempt => attempt.cause && attempt.cause.includes(wanted));
    const unlisted = sum(launches.slice(SPECULATED)) - attempts.filter(attempt => attempt.cause).length;
    const notes = [
        found.length === 0 && (view.selection || wanted ? "Nothing is listed for this." : "Nothing ran twice."),
        unlisted > 0 && `This page leaves out ${counted(unlisted, "repeat")}; restage show prints them all.`,
    ];
    byId("causes-title").textContent = view.selection ? selectionName(view.selection) : "Why tasks ran again";
    byId("causes").replaceChildren(...notes.filter(Boolean).map(note => element("li", "quiet", note)),
                                   ...found.slice(0, view.causes).map(causeItem));
    byId("unselect").hidden = !view.selection;
    byId("filter").hidden = Boolean(view.selection);
    byId("more").hidden = found.length <= view.causes;
    byId("more").textContent = `${figure(found.length - view.causes)} more`;
}

function drawCanvases() {
    drawGraph();
    drawTimeline();
}

byId("filter").oninput = drawCauses;
byId("unselect").onclick = () => select(null);
byId("more").onclick = () => {
    view.causes += CAUSES_AT_A_TIME;
    drawCauses();
};
byId("all-stages").onclick = () => {
    view.allStages = true;
    drawGraph();
};
onresize = matchMedia("(prefers-color-scheme: dark)").onchange = drawCanvases;
drawHeader();
setUpTimeline();
drawCosts();
drawCauses();
drawCanvases();
document.body.dataset.drawn = view.shapes.length;
