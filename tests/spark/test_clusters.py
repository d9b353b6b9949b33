"""The faults of real clusters on real Spark, and `--master` on a standalone cluster.

The expected values follow from Spark's own rules, with partition p on executor p mod the number of executors.
ci/spark-clusters sets EVERY_CLUSTER_SCENARIO, and so adds the tests that ci/test has no time for.
"""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
from pathlib import Path
from typing import Any

from test_spark import HERE, QUICK, QUICK_JVMS, RECOVERY, TWO_EXECUTORS, SparkTest

KNOWN_BUGS = RECOVERY.parent / "known-bugs"
WIDE_RESULT = [[key, 24] for key in range(4)]


def events_in(log: Path, name: str) -> list[Any]:
    events = map(json.loads, log.read_text().splitlines())
    return [event for event in events if event["Event"] in (f"SparkListener{name}", f"restage.{name}")]


class Played:
    """One scenario's verdict on Spark, and its event log."""

    def __init__(self, line: str, folder: Path) -> None:
        self.verdict = json.loads(line)
        self.log = folder / Path(self.verdict["trace"]).with_name("events.jsonl")
        self.recomputed = self.verdict["recomputed"]
        self.stages = {stage["name"]: stage for stage in self.verdict["stages"]}

    def events(self, name: str) -> list[Any]:
        return events_in(self.log, name)

    def executors_of(self, ending: str) -> list[str]:
        ends = [end for end in self.events("TaskEnd") if end["Task End Reason"]["Reason"] == ending]
        return [end["Task Info"]["Executor ID"] for end in ends]

    def removals(self) -> dict[str, str]:
        """The first reason that Spark gives for each executor."""
        removed = reversed(self.events("ExecutorRemoved"))
        return {event["Executor ID"]: event["Removed Reason"] for event in removed}


class ClusterTest(SparkTest):
    def play_all(self, scenarios: Path, *options: object, status: int = 0) -> list[Played]:
        options = ("--on", "spark", "--json", "--jobs", 1, "--trace-dir", "traces", *options)
        ran = self.restage("run", *options, scenarios, status=status)
        return [Played(line, self.folder) for line in ran.stdout.splitlines()]

    def play(self, scenario: Path, *options: object, status: int = 0) -> Played:
        [played] = self.play_all(scenario, *options, status=status)
        return played


class Clusters(ClusterTest):
    def test_departures_count_against_no_task(self) -> None:
        played = self.play(KNOWN_BUGS / "departure-counts-as-failure.yaml")
        self.assertEqual(played.verdict["results"], [10])
        self.assertEqual(played.executors_of("ExecutorLostFailure"), ["0", "1"])
        for reason in played.removals().values():
            self.assertIn("decommission", reason)

    def test_fetches_from_leaving_executors_charge_no_stage(self) -> None:
        played = self.play(KNOWN_BUGS / "leaving-executor-charges-the-stage.yaml")
        self.assertEqual((played.verdict["outcome"], played.recomputed), ("succeeded", {"pairs": [0, 0]}))
        servers = [end["Task End Reason"].get("Block Manager Address") for end in played.events("TaskEnd")]
        self.assertEqual([server["Executor ID"] for server in servers if server], ["1", "2"])

    def test_a_cut_off_executor_is_excluded(self) -> None:
        played = self.play(KNOWN_BUGS / "outputs-blamed-one-by-one.yaml", "--set", "cluster.order=fixed")
        self.assertEqual((played.verdict["outcome"], played.removals()), ("succeeded", {}))
        self.assertLessEqual({1, 4, 7}, set(played.recomputed["pairs"]))
        self.assertEqual(played.executors_of("Success").count("1"), 3)  # its first three, and no more

    def test_tasks_leave_an_executor_that_fails_them_all(self) -> None:
        played = self.play(RECOVERY / "bad-executor-keeps-its-outputs.yaml")
        self.assertEqual((played.verdict["outcome"], played.recomputed), ("succeeded", {}))
        self.assertEqual(set(played.executors_of("ExceptionFailure")), {"1"})

    def test_one_failure_reruns_a_barrier_stage(self) -> None:
        scenario = self.write(
            "s.yaml",
            f"include: {RECOVERY}/jobs/_barrier.yaml\n"
            "faults:\n"
            "  - hold_task: {stage: pairs, partitions: [2], until: {task_done: pairs, nth: 3}}\n"
            "  - kill_task: {stage: pairs, partitions: [2]}\n",
        )
        self.assertEqual(self.play(scenario).recomputed, {"pairs": [0, 1, 3]})

    def test_a_barrier_stage_that_runs_in_part_fails(self) -> None:
        played = self.play(RECOVERY.parent / "spark-bugs" / "barrier-reruns-in-part.yaml", status=1)
        self.assertEqual(played.recomputed, {"pairs": [1]})
        self.assertEqual(
            [violation["kind"] for violation in played.verdict["violations"]], ["barrier-in-part"]
        )

    def test_a_late_twin_is_read_only_once_spark_lists_the_shuffle_anew(self) -> None:
        moving = (RECOVERY.parent / "spark-bugs" / "needless-rerun-overwrites.yaml").read_text()
        still = "".join(line for line in moving.splitlines(True) if "{decommission: 0" not in line)
        seat = [
            self.verdict(self.write("s.yaml", text), "--scheduler=spark", status=status)["results"]
            for text, status in ((still, 0), (moving, 1))
        ]
        stock = [
            self.play(self.write("s.yaml", text), status=status).verdict["results"]
            for text, status in ((still, 0), (moving, 1))
        ]
        self.assertEqual(sum(count for _, count in seat[0][0]), 2400)
        self.assertEqual([sorted(jobs[0]) for jobs in seat], [sorted(jobs[0]) for jobs in stock])

    def test_the_log_of_a_stale_cache_is_no_pass(self) -> None:
        played = self.play(RECOVERY.parent / "spark-bugs" / "cache-survives-rollback.yaml", status=1)
        self.assertNotEqual(sum(count for _, count in played.verdict["results"][0]), 2400)
        self.assertIn("inconclusive: stage 0 was made again", self.restage("audit", played.log).stdout)

    def test_faults_that_do_not_fire_fail(self) -> None:
        scenario = self.write(
            "s.yaml",
            "datasets: {numbers: {range: 4, partitions: 2}}\n"
            "jobs: [{count: numbers}]\n"
            "faults:\n"
            "  - kill_task: {stage: job0, partitions: [0], executor: 1}\n"
            "  - kill_task: {stage: job0, partitions: [1], host: 0}\n"
            "  - {decommission: 0, at: {task_failed: {executor: 0}}}\n"
            "  - kill_task: {host: 1, point: before_commit}\n",
        )
        played = self.play(scenario, status=1)
        messages = [failure["message"] for failure in played.verdict["failures"]]
        lines = [re.findall(r"s\.yaml:(\d+):.*never fired", message) for message in messages]
        self.assertEqual(lines, [["4"], ["5"], ["6"]])
        self.assertEqual(played.verdict["retried"], {"job0": [1]})

    def test_blocks_come_in_a_seeded_order_and_collateral_is_not_spared(self) -> None:
        scenario = self.write(
            "s.yaml",
            "cluster: {executors: 1, fetch_order: seeded, recovery: executor}\n"
            "datasets:\n"
            "  numbers: {range: 12, partitions: 12}\n"
            "  pairs: {map: numbers, key: 'if(value = 2, 1, 0)'}\n"
            "  groups: {groupByKey: pairs, partitions: 2}\n"
            "jobs: [{take: groups, n: 1}]\n"
            "faults: [{drop_fetch: {stage: pairs, partitions: [1, 2], attempt: 0, times: always}}]\n"
            "expect: {same_result: false}\n",
        )
        played = self.play(scenario, "--master", "local[1,4]")
        self.assertEqual(len(played.events("FetchDropped")), 1)  # pairs[2] has nothing for the one reducer
        [[[_, values]]] = played.verdict["results"]
        self.assertEqual(set(values), set(range(12)) - {2})
        self.assertNotEqual(values, sorted(values))

    def test_a_submitted_application_keeps_the_outputs_that_move(self) -> None:
        faults = self.write("f.yaml", "faults: [{decommission: 1, at: {stage_done: map0}}]\n")
        ran = self.restage(
            *("submit", "--faults", faults, "--json", "--event-log", "kept.jsonl", "--"),
            *("--master", TWO_EXECUTORS, *QUICK_JVMS, "--conf", "spark.cores.max=2"),
            *("--conf", "spark.scheduler.minRegisteredResourcesRatio=1"),
            *("--conf", "spark.scheduler.maxRegisteredResourcesWaitingTime=5min"),
            HERE / "dataframe_job.py",
        )
        self.assertIn(f"total {sum(range(10000))}", ran.stderr)
        self.assertEqual(json.loads(ran.stdout)["map_reruns"], 0)
        log = self.folder / "kept.jsonl"
        tasks = [start["Task Info"] for start in events_in(log, "TaskStart")]
        self.assertEqual(
            {move["Task ID"] for move in events_in(log, "OutputMoved")},
            {task["Task ID"] for task in tasks if task["Executor ID"] == "1"},
        )
        self.assertIn("decommission", events_in(log, "ExecutorRemoved")[0]["Removed Reason"])


class Standalone(ClusterTest):
    """A master and three workers, each a process of its own on a loopback address of its own."""

    HOSTS = ("127.0.0.2", "127.0.0.3", "127.0.0.4")

    def setUp(self) -> None:
        super().setUp()
        self.daemons: list[subprocess.Popen[str]] = []
        home = Path(os.environ["SPARK_HOME"])
        [core] = home.glob("jars/spark-core_*")
        (self.folder / "conf").mkdir()
        self.write(
            "conf/spark-defaults.conf",
            "spark.master.rest.enabled false\n"
            f"spark.driver.extraJavaOptions {QUICK}\n"
            f"spark.executor.extraJavaOptions {QUICK}\n",
        )
        self.environment |= {
            "SPARK_CONF_DIR": str(self.folder / "conf"),
            "SPARK_DAEMON_JAVA_OPTS": QUICK,
            "SPARK_LOCAL_DIRS": str(self.folder / "local"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_SCALA_VERSION": re.split("[_-]", core.name)[2],
        }

    def start(self, role: str, host: str, *arguments: object, output: int) -> "subprocess.Popen[str]":
        name = f"org.apache.spark.deploy.{role.lower()}.{role}"
        command = [f"{os.environ['SPARK_HOME']}/bin/spark-class", name, "--host", host]
        command += ["--port", "0", "--webui-port", "0", *map(str, arguments)]
        daemon = subprocess.Popen(
            command, env=self.environment, stdout=output, stderr=output, text=True, start_new_session=True
        )
        self.daemons.append(daemon)
        return daemon

    def read_until(self, master: "subprocess.Popen[str]", pattern: str) -> str:
        assert master.stderr
        for line in master.stderr:
            if found := re.search(pattern, line):
                return found[0]
        self.fail(f"the master ended before it said {pattern}")

    def start_cluster(self) -> str:
        master = self.start("Master", "127.0.0.1", output=subprocess.PIPE)
        url = self.read_until(master, r"spark://127\.0\.0\.1:[1-9]\d*")
        for host in self.HOSTS:
            options = ("--cores", 1, "--memory", "1g", "--work-dir", self.folder / host)
            self.start("Worker", host, *options, url, output=subprocess.DEVNULL)
        for _ in self.HOSTS:
            self.read_until(master, "Registering worker")
        return url

    def tearDown(self) -> None:
        for daemon in self.daemons:
            os.killpg(daemon.pid, signal.SIGTERM)  # a worker's group has its executors
        for daemon in self.daemons:
            daemon.communicate()
        for process in self.processes():
            with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(int(process.name))) as ending:
                select.select([ending], [], [], 120)
        super().tearDown()

    def test_what_a_lost_machine_costs(self) -> None:
        url = self.start_cluster()
        self.assert_listens_on_loopback()
        lost, unmigrated, migrated = self.play_all(HERE / "lost-machine", "--master", url)
        for played, recomputed, reason in (
            (lost, {"pairs": [1, 4, 7]}, "worker lost"),
            (unmigrated, {"pairs": [1, 4, 7]}, "decommission"),
            (migrated, {}, "decommission"),
        ):
            with self.subTest(played.verdict["scenario"]):
                hosts = {added["Executor Info"]["Host"] for added in played.events("ExecutorAdded")}
                self.assertEqual(hosts, set(self.HOSTS))
                self.assertEqual(sorted(played.verdict["results"][0]), WIDE_RESULT)
                self.assertEqual(played.recomputed, recomputed)
                self.assertEqual(list(played.removals()), ["1"])
                self.assertIn(reason, played.removals()["1"])
        self.assertEqual(len(migrated.events("OutputMoved")), 3)


if os.environ.get("EVERY_CLUSTER_SCENARIO"):

    class MoreClusters(ClusterTest):
        def test_a_deadline_cuts_a_migration_short(self) -> None:
            played = self.play(RECOVERY / "deadline-cuts-a-migration-short.yaml")
            self.assertEqual(len(played.events("OutputMoved")), 1)
            self.assertIn(played.recomputed["pairs"], ([4], [4, 7]))  # pairs[7] is running at the notice

        def test_moved_outputs_outlive_their_host(self) -> None:
            for played in self.play_all(RECOVERY / "notice-saves-the-outputs.yaml"):
                self.assertEqual((len(played.events("OutputMoved")), played.recomputed), (3, {}))

        def test_moved_outputs_die_with_their_new_holder(self) -> None:
            played = self.play(RECOVERY / "moved-output-dies-with-its-new-holder.yaml")
            self.assertEqual(played.recomputed, {"pairs": list(range(8))})

        def test_cache_blocks_move(self) -> None:
            played = self.play(RECOVERY / "cache-moves-with-a-notice.yaml")
            self.assertEqual((list(played.removals()), played.recomputed), (["1"], {}))

        def test_a_host_takes_its_executors(self) -> None:
            played = self.play(RECOVERY / "host-takes-its-executors.yaml")
            self.assertEqual(played.removals(), {"1": "worker lost", "3": "worker lost"})
            self.assertEqual(played.recomputed, {"pairs": [1, 3, 5, 7]})

        def test_a_reader_finds_a_death_that_the_driver_has_not_heard_of(self) -> None:
            scenario = self.write(
                "s.yaml",
                f"include: {RECOVERY}/jobs/_wide.yaml\n"
                "faults:\n"
                "  - kill_executor: {executor: 1, restart: false, until: {fetch_failed: job0}}\n"
                "    at: {stage_done: pairs}\n",
            )
            played = self.play(scenario)
            self.assertEqual(played.recomputed, {"pairs": [1, 3, 5, 7]})
            self.assertEqual(len(played.events("ExecutorAdded")), 2)
            text = played.log.read_text()
            self.assertLess(text.index('"FetchFailed"'), text.index("SparkListenerExecutorRemoved"))

        def test_a_straggler_is_overtaken_on_another_host(self) -> None:
            scenario = self.write(
                "s.yaml",
                "cluster: {speculation: true}\n"
                "datasets: {numbers: {range: 20, partitions: 20}}\n"
                "jobs: [{count: numbers}]\n"
                "faults: [{hold_task: {stage: job0, partitions: [19], attempt: 0, until: {job_done: 0}}}]\n",
            )
            tasks = [start["Task Info"] for start in self.play(scenario).events("TaskStart")]
            hosts = [task["Host"] for task in tasks if task["Partition ID"] == 19]
            self.assertEqual(hosts, ["127.0.0.3", "127.0.0.2"])

        def test_a_host_takes_its_shuffle_service(self) -> None:
            played = self.play(KNOWN_BUGS / "service-outlives-host.yaml")
            self.assertEqual(played.recomputed, {"pairs": [0]})

        def test_a_host_that_serves_no_fetch_is_excluded(self) -> None:
            played = self.play(RECOVERY / "host-serves-no-fetch.yaml")
            self.assertEqual(played.recomputed, {"pairs": [1, 3, 5, 7]})

        def test_an_executor_is_replaced_when_all_are_excluded(self) -> None:
            played = self.play(KNOWN_BUGS / "every-executor-excluded.yaml")
            self.assertEqual(played.verdict["outcome"], "succeeded")
            self.assertIn("killed by driver", " ".join(played.removals().values()))

        def test_rows_dealt_by_position_are_not_mixed(self) -> None:
            played = self.play(KNOWN_BUGS / "round-robin-trusted.yaml")
            self.assertIn("indeterminate", played.verdict["jobs"][0]["error"])
