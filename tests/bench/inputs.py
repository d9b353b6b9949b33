"""The text files that the benchmarks read: service log lines, a fifth of them errors."""

import gzip
import random
from pathlib import Path

LEVELS = ["INFO"] * 3 + ["WARN", "ERROR"]


def log_lines(count: int) -> bytes:
    draw = random.Random(1)
    return "".join(
        f"svc{draw.randrange(20000)},2026-03-{draw.randrange(1, 29):02}T10:00:{draw.randrange(60):02},"
        f"{draw.choice(LEVELS)},request {draw.getrandbits(64):016x} took {draw.randrange(900)} ms "
        "on route /api/v1/items\n"
        for _ in range(count)
    ).encode()


def write_inputs(folder: Path, scale: float) -> None:
    """At scale 1, app.log has about 1 GB, and gzip/ four files of 45 MB each once unpacked."""
    block = log_lines(round(1_000_000 * scale))
    with (folder / "app.log").open("wb") as log:
        for _ in range(round(10**9 * scale) // len(block) + 1):
            log.write(block)
    (folder / "gzip").mkdir()
    packed = gzip.compress(block[: block.index(b"\n", len(block) // 2) + 1], compresslevel=4)
    for part in range(4):
        (folder / "gzip" / f"{part}.log.gz").write_bytes(packed)
