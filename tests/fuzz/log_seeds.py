#!/usr/bin/env python3
"""Usage: log_seeds.py FOLDER DICTIONARY LOG...

Writes small event logs for the fuzzer: each plain or zstd log with only the keys that the
dictionary has, and the start of every log in its own framing, in gzip and in a zip.
"""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

START_BYTES = 6000
LONGEST_TEXT = 120


def slim(log: bytes, words: set[str]) -> bytes:
    def keep_known(members: list[tuple[str, object]]) -> dict[str, object]:
        return {
            key: value[:LONGEST_TEXT] if isinstance(value, str) else value
            for key, value in members
            if f'"{key}"' in words
        }

    whole_lines = log.split(b"\n")[:-1]
    events = (json.loads(line, object_pairs_hook=keep_known) for line in whole_lines)
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events).encode()


def write_seeds(log: Path, stem: Path, words: set[str]) -> None:
    content = log.read_bytes()
    stem.with_suffix(".start").write_bytes(content[:START_BYTES])
    if log.suffix == ".zstd":
        content = subprocess.run(["zstd", "-dc"], input=content, capture_output=True, check=True).stdout
    if not content.startswith(b"{"):
        return
    lines = slim(content, words)
    stem.write_bytes(lines)
    stem.with_suffix(".gz").write_bytes(gzip.compress(lines[:START_BYTES]))
    with zipfile.ZipFile(stem.with_suffix(".zip"), "w") as archive:
        archive.writestr("eventlog_v2_app/events_1_app", lines[:300], zipfile.ZIP_DEFLATED)
        archive.writestr("eventlog_v2_app/events_2_app", lines[300:900])


def main() -> None:
    folder, dictionary, *logs = map(Path, sys.argv[1:])
    words = set(dictionary.read_text().splitlines())
    for number, log in enumerate(logs):
        write_seeds(log, folder / f"log-{number}", words)


if __name__ == "__main__":
    main()
