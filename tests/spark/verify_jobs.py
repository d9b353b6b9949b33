"""Verifies each job in jobs/ by itself, and holds it to the model-labelled verdict in jobs/verdicts.json.

ci/verify-jobs runs this. A job whose fault depends on the order of fetches is verified five times.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

JOBS = Path(__file__).resolve().parent / "jobs"
QUICK = ["--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"]


def verify(name: str, check: str | None) -> Any:
    job = str(JOBS / name)
    words = (
        ["spark-sql", *QUICK, "--hivevar", "out=out", "-f", job]
        if name.endswith(".sql")
        else [*QUICK, job, "out"]
    )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([os.environ["PYSPARK_PYTHON"], JOBS / "mkdata.py"], cwd=folder, check=True)
        command = [
            os.environ["RESTAGE"],
            "verify",
            "--json",
            *(["--check", check] if check else []),
            "--",
            *words,
        ]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return json.loads(ran.stdout) if ran.stdout else {"verdict": ran.stderr, "runs": 0, "seconds": 0}


def main() -> int:
    wrong = 0
    for name, label in json.loads((JOBS / "verdicts.json").read_text()).items():
        if len(sys.argv) > 1 and not any(pattern in name for pattern in sys.argv[1:]):
            continue
        for _ in range(5 if label.get("by_order") else 1):
            report = verify(name, label.get("check"))
            is_right = report["verdict"] == label["verdict"]
            wrong += not is_right
            print(
                f"{name:28} {report['verdict']:13} {report['runs']} runs {report['seconds']:4.0f} s",
                flush=True,
            )
            if not is_right:
                print(f"  WRONG: expected {label['verdict']}: {json.dumps(report)}")
    print(f"{wrong} wrong")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
