// `page` is what page.c wrote. `reports` are the lines of JSON that the command prints.
const page = JSON.parse(byId("page").textContent);
const reports = byId("report").textContent.split("\n").filter(Boolean).map(line => JSON.parse(line));
const [report] = reports;
const run = page.run && new Run(page.run);

({run: presentRun, application: presentApplication, folder: presentFolder, verify: presentVerify})[page.kind]();

if (run) {
    byId("run").hidden = false;
    setUpTimeline();
    setUpStages();
    setUpLists();
    setUpDetails();
    onresize = drawTimeline;
    matchMedia("(prefers-color-scheme: dark)").onchange = () => {
        drawStages();
        drawTimeline();
    };
}
document.body.dataset.drawn = timeline.shapes.length;
