// Words, elements and canvases. Text from a report or a run reaches the page only as text nodes.
const ROWS_AT_A_TIME = 100;

const byId = id => document.getElementById(id);
const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const clamp = (number, least, most) => Math.max(least, Math.min(number, most));
const figure = number => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = name => name.replaceAll("_", " ");
const percent = (part, whole) => `${+(100 * part / (whole || 1)).toFixed(1)}%`;
const dotted = parts => parts.filter(Boolean).join(" \u00b7 ");

function duration(seconds) {
    return seconds > 0 && seconds < 1 ? `${+(seconds * 1000).toPrecision(3)} ms` : `${figure(+seconds.toFixed(seconds < 100 ? 2 : 0))} s`;
}

// Children may be nested in arrays. Those that are false or null are left out.
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) {
        made.className = className;
    }
    for (const child of children.flat(Infinity).filter(child => child || child === 0)) {
        made.append(child);
    }
    return made;
}

function link(target, ...label) {
    return Object.assign(element("a", "", label), {href: `#${target}`});
}

function section(id, title, ...content) {
    return Object.assign(element("section", "", element("div", "heading", element("h2", "", title)), content), {id});
}

function swatch(colour, className = "swatch") {
    const made = element("span", className);
    made.style.background = `var(--${colour})`;
    return made;
}

// `parts` are [colour, amount].
function bar(parts, whole) {
    return element("div", "bar", parts.map(([colour, amount]) => {
        const part = swatch(colour, "");
        part.style.width = `${100 * amount / (whole || 1)}%`;
        return part;
    }));
}

// Fills `holder` with the first few items, and returns a button that adds more.
function inPortions(holder, items, draw, portion = ROWS_AT_A_TIME) {
    const more = element("button", "");
    let drawn = 0;
    const addPortion = () => {
        holder.append(...Array.from(items.slice(drawn, drawn + portion), (item, index) => draw(item, drawn + index)));
        drawn += portion;
        portion = Math.max(portion, ROWS_AT_A_TIME);
        more.hidden = drawn >= items.length;
        more.textContent = more.hidden ? "" : `${figure(items.length - drawn)} more`;
    };
    more.onclick = addPortion;
    addPortion();
    return more;
}

function list(items, draw, ifEmpty = "") {
    const rows = element("ol", "rows");
    return items.length ? [rows, inPortions(rows, items, draw)] : [element("p", "quiet", ifEmpty)];
}

// `columns` are [title, cell of an item, class].
function table(items, columns) {
    const body = element("tbody", "");
    const more = inPortions(body, items, (item, index) =>
        element("tr", "", columns.map(([, cell, className]) => element("td", className, cell(item, index)))));
    const head = element("thead", "", element("tr", "", columns.map(([title, , className]) => element("th", className, title))));
    return element("div", "wide", element("table", "", head, body), more);
}

// Its content is made when it is first opened.
function disclosure(label, makeContent) {
    const made = element("details", "", element("summary", "", label));
    made.addEventListener("toggle", () => made.append(element("div", "", makeContent())), {once: true});
    return made;
}

const colourOf = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Black or white, whichever has more contrast with a #rrggbb colour.
function inkOn(colour) {
    const [red, green, blue] = [1, 3, 5].map(at => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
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

// `actions` are by key, as in "ArrowLeft" or "Shift+ArrowLeft".
function onKeys(target, actions) {
    target.addEventListener("keydown", key => {
        const action = actions[`${key.shiftKey ? "Shift+" : ""}${key.key}`] ?? actions[key.key];
        if (action && !key.ctrlKey && !key.altKey && !key.metaKey) {
            key.preventDefault();
            action();
        }
    });
}
