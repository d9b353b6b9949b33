"""The pages of an audit, held to its text, JSON and JUnit."""

import json
import re
from typing import Any
from xml.etree import ElementTree

from browser import SOURCE, PageTest

LOGS = SOURCE / "tests" / "data" / "spark-logs"
NOON = 1_893_499_200_000  # 2030-01-01 12:00:00 UTC


def log_in(folder: str) -> str:
    return str(next(path for path in (LOGS / folder).iterdir() if path.name != "truth.json"))


class Application:
    """Writes the event log of a job with one shuffle, a millisecond an event."""

    def __init__(self, maps: int, executors: list[int]) -> None:
        self.sizes = [maps, 2]
        self.tasks = 0
        self.events: list[dict[str, Any]] = [{"Event": "SparkListenerLogStart", "Spark Version": "3.5.1"}]
        self.add("ApplicationStart", {"App Name": "secret name", "Timestamp": NOON})
        for executor in executors:
            info = {"Host": f"node{executor}", "Total Cores": 1}
            self.add(
                "ExecutorAdded",
                {"Timestamp": self.now(), "Executor ID": str(executor), "Executor Info": info},
            )
        stages = [self.stage_info(stage, 0, size) for stage, size in enumerate(self.sizes)]
        self.add(
            "JobStart",
            {"Job ID": 0, "Submission Time": self.now(), "Stage Infos": stages, "Stage IDs": [0, 1]},
        )

    def now(self) -> int:
        return NOON + len(self.events)

    def add(self, event: str, members: dict[str, Any]) -> None:
        self.events.append({"Event": f"SparkListener{event}", **members})

    def stage_info(self, stage: int, attempt: int, tasks: int) -> dict[str, Any]:
        rdd = {
            "RDD ID": stage,
            "Name": "r",
            "Number of Partitions": self.sizes[stage],
            "Parent IDs": [0] * stage,
        }
        return {
            "Stage ID": stage,
            "Stage Attempt ID": attempt,
            "Stage Name": ["map at job.py:3", "count at job.py:9"][stage],
            "Number of Tasks": tasks,
            "RDD Info": [rdd],
            "Parent IDs": [0] * stage,
            "Submission Time": self.now(),
        }

    def run_stage(self, stage: int, attempt: int, places: list[tuple[int, int]], end: dict[str, Any]) -> None:
        """`places` has a partition and an executor for each task, and `end` is how they all end."""
        info = self.stage_info(stage, attempt, len(places))
        self.add("StageSubmitted", {"Stage Info": info})
        for index, (partition, executor) in enumerate(places):
            task: dict[str, Any] = {
                "Task ID": self.tasks,
                "Index": index,
                "Attempt": 0,
                "Launch Time": self.now(),
            }
            whose = {"Executor ID": str(executor), "Host": f"node{executor}", "Partition ID": partition}
            members = {"Stage ID": stage, "Stage Attempt ID": attempt, "Task Info": {**task, **whose}}
            self.add("TaskStart", members)
            ending = {"Task Type": ["ShuffleMapTask", "ResultTask"][stage], "Task End Reason": end}
            self.add(
                "TaskEnd", {**members, **ending, "Task Info": {**task, **whose, "Finish Time": self.now()}}
            )
            self.tasks += 1
        failure = {} if end["Reason"] == "Success" else {"Failure Reason": "FetchFailedException"}
        self.add("StageCompleted", {"Stage Info": {**info, **failure, "Completion Time": self.now()}})

    def remove(self, executor: int, reason: str) -> None:
        self.add(
            "ExecutorRemoved",
            {"Timestamp": self.now(), "Executor ID": str(executor), "Removed Reason": reason},
        )


def log_with_a_retried_stage(maps: int) -> list[dict[str, Any]]:
    """Executor 254 is idle and released. Executor 250 dies, with a quarter of the maps."""
    success = {"Reason": "Success"}
    application = Application(maps, list(range(250, 255)))
    application.run_stage(0, 0, [(partition, 250 + partition % 4) for partition in range(maps)], success)
    application.remove(254, "Executor killed by driver.")
    application.remove(250, "Container killed: OOM")
    address = {"Executor ID": "250", "Host": "node250", "Port": 1}
    block = {"Shuffle ID": 0, "Map ID": 0, "Map Index": 0, "Reduce ID": 0, "Message": "Connection refused"}
    application.run_stage(
        1, 0, [(0, 251), (1, 252)], {"Reason": "FetchFailed", "Block Manager Address": address, **block}
    )
    application.run_stage(0, 1, [(partition, 251) for partition in range(0, maps, 4)], success)
    application.run_stage(1, 1, [(0, 251), (1, 252)], success)
    result = {"Result": "JobSucceeded"}
    application.add("JobEnd", {"Job ID": 0, "Completion Time": application.now(), "Job Result": result})
    application.add("ApplicationEnd", {"Timestamp": application.now()})
    return application.events


class Audits(PageTest):
    def views_agree(self, log: str) -> Any:
        text = self.open("audit", log, "--junit", "audit.xml")
        report = json.loads(self.restage("audit", "--json", log).stdout)
        verdict = report["verdict"]
        self.assertEqual(self.value("byId('verdict').dataset.verdict"), verdict)
        self.assertEqual(re.split(r"\W", text.stdout.splitlines()[-1])[0].lower(), verdict)
        self.assertEqual(text.returncode, int(verdict == "fail"))
        junit = ElementTree.parse(self.folder / "audit.xml")
        self.assertEqual(bool(junit.findall(".//failure")), verdict == "fail")
        self.assertEqual(bool(junit.findall(".//skipped")), verdict == "inconclusive")
        top = self.text("header")
        for warning in report["warnings"]:
            self.assertIn(warning, top)
            self.assertIn(warning, text.stdout + text.stderr)
        self.assertIn(report["reason"], top)
        is_clean = verdict == "pass" and not (
            report["warnings"] or report["failed_jobs"] or report["unchecked"]
        )
        self.assertEqual(bool(self.texts("#verdict .good")), is_clean)
        self.assertEqual(self.value("run.attempts.length"), report["task_attempts"])
        self.assertEqual(len(self.texts("#advice .incident")), len(report["advice"]))
        return report

    def test_text_json_junit_and_page_give_one_verdict(self) -> None:
        verdicts = {}
        for folder in sorted(path.name for path in LOGS.iterdir() if path.is_dir()):
            with self.subTest(folder):
                verdicts[folder] = self.views_agree(log_in(folder))["verdict"]
        self.assertEqual(verdicts["truncate-silent-wrong-result"], "fail")
        self.assertEqual(verdicts["driver-killed-plain"], "inconclusive")
        self.assertEqual(verdicts["control-skipped-stage"], "pass")

    def test_it_opens_on_the_incident_with_all_that_is_known_of_it(self) -> None:
        self.open("audit", log_in("chain3-kill-executor"))
        self.assertTrue(self.in_view("#incidents .incident"))
        for fact in (
            "07:09:49 UTC",
            "executor 1 on 127.0.0.2",
            "exited with code 137",
            "of task time",
            "Fx.scala:59",
        ):
            self.assertIn(fact, self.text("#incidents"))
        self.assertIn("reduceByKey; collect at Jobs.scala:12", self.texts(".stage")[-1])

    def test_a_large_log_with_stage_retries(self) -> None:
        log = self.write_lines("log.jsonl", log_with_a_retried_stage(80_000))
        self.assertEqual(self.views_agree(str(log))["verdict"], "pass")
        self.assertIn("5 executors · 100,004 attempts", self.text("#facts"))
        self.assertNotIn("secret name", self.page.read_text())
        self.assertEqual(
            self.value("timeline.rows.map(row => row.name)"), [f"executor {n}" for n in range(250, 255)]
        )
        self.assertIn("executor 250 on node250", self.text("#incidents .incident"))
        self.assertIn("20,000 reruns (20,000 lost)", self.text("#incidents .incident"))
        self.assertIn("1 routine removal", self.text("#incidents"))
        self.assertEqual(
            self.value("[...new Set(run.marks.filter(m => m.routine).map(m => m.executor))]"), [254]
        )
        self.assertNotIn("executor 254", self.text("#marks"))
        self.assertIn("60,000 ran once; 20,000 lost, redone", self.text(".stage"))
        self.assertRegex(self.text("#costs"), r"Needed\s+20,000\s+Actual\s+20,000")
        self.assertRegex(self.text("#range"), r"^12:00:00\S* to 12:03:20\S* UTC")
        self.assertEqual(self.painted("shape.attempt?.outcome === 'failed'"), "failed")
        self.search("OOM")
        self.assertIn("stage0[4] ran again", self.text("#causes"))
        self.find("#incidents summary").click()
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        self.find("#incidents .rows a").click()
        self.assertIn("stage0[0] attempt 1 on executor 251", self.text("#details"))

    def test_a_folder_is_ranked(self) -> None:
        (self.folder / "logs").mkdir()
        for name, maps in (("small", 8), ("large", 800), ("middle", 80)):
            self.write_lines(f"logs/{name}", log_with_a_retried_stage(maps))
        self.write_lines("logs/cut", log_with_a_retried_stage(8)[:12])
        self.open("audit", "logs")
        self.assertEqual(
            self.texts("#ranking summary"), ["logs/large", "logs/middle", "logs/small", "logs/cut"]
        )
        self.assertEqual(self.texts("#verdict .warn"), ["inconclusive"])
        self.assertIn("logs/cut", self.text("#problems"))
        self.assertRegex(self.text("#waste"), r"reruns of lost outputs\s+222\s")
        self.find("#find-log").send_keys("MID")
        self.assertEqual(self.texts("#ranking summary"), ["logs/middle"])
