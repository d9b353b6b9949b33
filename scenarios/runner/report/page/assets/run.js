// The run that run_data.c wrote, unpacked: its events, its attempts, and what became of each partition.

// Least remarkable first. Each key is also a colour of the style sheet.
const FATES = {
    idle: "not run", once: "ran once", unrepaired: "lost, not redone", speculated: "second attempt at once", retried: "retried",
    lost: "lost, redone", rollback: "rolled back", collateral: "collateral", failed: "failed", needless: "needless",
    offending: "broke a rule",
};
const FATE_ORDER = Object.keys(FATES);
const RANK = Object.fromEntries(FATE_ORDER.map((fate, rank) => [fate, rank]));
const FATE_BY_CAUSE = {first: "once", retry: "retried", speculative: "speculated", lost: "lost", collateral: "collateral",
                       rollback: "rollback", unexplained: "needless"};
const RERUNS = ["lost", "rollback", "collateral", "needless"];

const worse = (a, b) => RANK[a] >= RANK[b] ? a : b;

function runningSums(differences) {
    let total = 0;
    return differences.map(difference => difference === null ? null : total += difference);
}

// Returns a function from a sentence's index to its text.
function unpackSentences({patterns, stream}) {
    const starts = [], lastStarts = new Map();
    for (let at = 0; at < stream.length; at += patterns[stream[at]].length) {
        const last = lastStarts.get(stream[at]);
        for (let number = 1; last !== undefined && number < patterns[stream[at]].length; number++) {
            stream[at + number] += stream[last + number];
        }
        lastStarts.set(stream[at], at);
        starts.push(at);
    }
    return index => patterns[stream[starts[index]]].reduce((text, piece, number) => text + stream[starts[index] + number] + piece);
}

class Run {
    constructor(data) {
        Object.assign(this, data.facts);
        this.stages = data.stages.map(stage => ({...stage, histories: new Map(), fates: new Map()}));
        const sentenceOf = unpackSentences(data.events);
        this.remarks = new Map(); // by event, what a report knows beyond the trace
        this.eventText = event => sentenceOf(event) + (this.remarks.get(event) ?? "");
        this.causeText = unpackSentences(data.causes);
        this.readTimes(runningSums(data.microseconds));
        this.readAttempts(data);
        this.readMarks(data.marks);
        this.findOffenders(data.violations);
        this.findFates(data.withdrawn);
        this.executors = data.executors;
        this.executorNames = new Map();
        this.listsRoutineMarks = true;
    }

    // An event with no time of its own takes that of the event before it.
    readTimes(microseconds) {
        this.eventCount = microseconds.length;
        this.isTimed = event => microseconds[event] !== null;
        this.firstMicrosecond = microseconds.reduce((least, time) => time !== null && time < least ? time : least, Infinity);
        let last = 0;
        this.times = microseconds.map(time => last = time === null ? last : (time - this.firstMicrosecond) / 1e6);
        this.seconds = this.times.reduce((a, b) => Math.max(a, b), 0);
    }

    readAttempts({attempts: packed, causeNames, outcomeNames}) {
        const columns = Object.fromEntries(Object.entries(packed).map(([name, column]) => [name, runningSums(column)]));
        this.attempts = columns.stage.map((stage, index) => {
            const attempt = {
                index, stage, partition: columns.partition[index], number: columns.number[index],
                executor: columns.executor[index], launchedAt: columns.launchedAt[index], endedAt: columns.endedAt[index],
                outcome: outcomeNames[columns.outcome[index]], fate: FATE_BY_CAUSE[causeNames[columns.cause[index]]],
                offends: false, retries: null,
            };
            const histories = this.stages[stage].histories;
            if (!histories.has(attempt.partition)) {
                histories.set(attempt.partition, []);
            }
            const history = histories.get(attempt.partition), previous = history.at(-1);
            // One loss needs one rerun, however often that has to be tried.
            if (RERUNS.includes(attempt.fate) && previous && previous.outcome !== "succeeded" &&
                previous.endedAt < attempt.launchedAt && (RERUNS.includes(previous.fate) || previous.retries)) {
                Object.assign(attempt, {fate: "retried", retries: previous});
            }
            history.push(attempt);
            return attempt;
        });
        this.launches = Object.fromEntries(FATE_ORDER.map(fate => [fate, 0]));
        this.attempts.forEach(attempt => this.launches[attempt.fate]++);
        const timed = this.attempts.filter(attempt => this.isTimed(attempt.launchedAt) && this.isTimed(attempt.endedAt));
        this.hasTimes = this.seconds > 0 && timed.length * 2 > this.attempts.length;
    }

    readMarks(marks) {
        this.marks = marks.map(([event, executor, type, routine]) => ({event, executor, type, routine}));
    }

    findOffenders(violations) {
        this.offenders = new Map();
        for (const {rule, event, attempts} of violations) {
            const offenders = attempts.map(index => this.attempts[index]);
            offenders.forEach(attempt => attempt.offends = true);
            this.offenders.set(`${rule} ${event}`, offenders);
        }
        this.offendingEvents = new Set(violations.map(violation => violation.event));
    }

    // A stage's `fates` has the most remarkable one of each partition that was launched.
    findFates(withdrawn) {
        for (const stage of this.stages) {
            for (const [partition, history] of stage.histories) {
                const succeeded = history.some(attempt => attempt.outcome === "succeeded");
                const failed = !succeeded && history.some(attempt => attempt.outcome === "failed");
                stage.fates.set(partition, history.map(attempt => attempt.offends ? "offending" : attempt.fate)
                    .reduce(worse, failed ? "failed" : "once"));
            }
        }
        for (let at = 0; at < withdrawn.length; at += 2) {
            const {fates} = this.stages[withdrawn[at]];
            fates.set(withdrawn[at + 1], worse(fates.get(withdrawn[at + 1]) ?? "idle", "unrepaired"));
        }
        for (const stage of this.stages) {
            stage.counts = Object.fromEntries(FATE_ORDER.map(fate => [fate, 0]));
            stage.fates.forEach(fate => stage.counts[fate]++);
            stage.counts.idle = stage.partitions - stage.fates.size;
            stage.worst = FATE_ORDER.findLast(fate => stage.counts[fate] > 0) ?? "idle";
        }
    }

    offendersOf({rule, event}) {
        return this.offenders.get(`${rule} ${event}`) ?? [];
    }

    executorName(executor) {
        return this.executorNames.get(executor) ?? `executor ${executor}`;
    }

    taskName({stage, partition}) {
        return `${this.stages[stage].name}[${partition}]`;
    }

    describeAttempt(attempt) {
        const {launchedAt, endedAt} = attempt, seconds = this.times[endedAt] - this.times[launchedAt];
        const took = this.seconds > 0 && this.isTimed(launchedAt) && this.isTimed(endedAt) && seconds >= 0;
        return `${this.taskName(attempt)} attempt ${attempt.number} on ${this.executorName(attempt.executor)}, ` +
               `#${launchedAt} to #${endedAt}${took ? `, ${duration(seconds)}` : ""}: ${attempt.outcome}`;
    }

    whyItRan(attempt) {
        const {retries} = attempt;
        return retries ? `${this.taskName(attempt)} was retried: its rerun, attempt ${retries.number}, ended at #${retries.endedAt}`
                       : this.causeText(attempt.index) || `${this.taskName(attempt)} ran for the first time`;
    }

    howItEnded(attempt) {
        return attempt.outcome === "failed" || attempt.outcome === "cancelled" ? this.eventText(attempt.endedAt) : "";
    }

    // The events that a sentence cites as #41.
    citedBy(text) {
        return [...text.matchAll(/(?<!\w)#(\d+)/g)].map(match => +match[1]).filter(event => event < this.eventCount);
    }

    eventsWhere(test) {
        const found = [];
        for (let event = 0; event < this.eventCount; event++) {
            if (test(event)) {
                found.push(event);
            }
        }
        return found;
    }

    names(event, task) {
        return ` ${this.eventText(event)}`.includes(` ${this.taskName(task)}`);
    }

    lastEventsNaming(task, before, most) {
        const found = [], first = this.stages[task.stage].histories.get(task.partition)[0].launchedAt;
        for (let event = before - 1; event >= first && found.length < most; event--) {
            if (this.names(event, task)) {
                found.push(event);
            }
        }
        return found;
    }

    // All that names the partition, and all that explains its attempts.
    eventsOf(task) {
        const history = this.stages[task.stage].histories.get(task.partition) ?? [];
        const cited = new Set(history.flatMap(attempt => [attempt.endedAt, ...this.citedBy(this.whyItRan(attempt))]));
        return this.eventsWhere(event => cited.has(event) || this.names(event, task));
    }

    attemptAt(event) {
        return this.attempts.find(attempt => attempt.launchedAt === event) ??
               this.attempts.find(attempt => attempt.endedAt === event && attempt.outcome !== "never ended");
    }
}
