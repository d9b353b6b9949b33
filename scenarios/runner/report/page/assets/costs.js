// What an application or a folder of them wasted, and the settings that would have saved most.
const wasteFact = costs => `wasted ${duration(costs.wasted_task_seconds)} of ${duration(costs.task_seconds)} of task time ` +
                           `(${percent(costs.wasted_task_seconds, costs.task_seconds)})`;
const wastesOf = costs => Object.values(costs.waste).sort((a, b) => b.task_seconds - a.task_seconds);

function wasteSection(costs) {
    return wastesOf(costs).length > 0 && section("waste", "Wasted task time", table(wastesOf(costs), [
        ["cause", waste => waste.label],
        ["tasks", waste => figure(waste.tasks), "number"],
        ["task time", waste => duration(waste.task_seconds), "number"],
        ["share", waste => bar([["collateral", waste.task_seconds]], costs.wasted_task_seconds)],
    ]));
}

function describeAdvice(advice) {
    return element("div", "incident", element("code", "", `${advice.setting}=${advice.value}`), element("div", "", element("b", "", advice.message)),
                   element("div", "quiet", advice.effect), advice.with.map(other => element("div", "quiet", "with ", element("code", "", other))));
}

function adviceSection(costs) {
    return costs.advice.length > 0 && section("advice", "What to change", element("p", "quiet", "Each saving is for that setting alone."),
                                              costs.advice.map(describeAdvice));
}

const costSections = costs => element("div", "pair sections", wasteSection(costs), adviceSection(costs));
