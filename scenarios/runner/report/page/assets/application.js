// All that `audit` found in one application.
function presentApplication() {
    drawSummary({verdict: report.verdict, name: page.name ?? "An application", facts: runFacts(),
                 caveat: report.warnings.length ? "see the warnings" : "",
                 problems: [...violationProblems(), ...report.warnings.map(warning => problem("warn", "Warning:", warning)), ...abortProblems()]});
    drawRules();
}
