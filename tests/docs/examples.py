"""Runs the examples in the manual, and follows its links. Usage: examples.py RESTAGE ROOT PAGE...

A yaml block whose first line is `# NAME.yaml` is saved under that name; any other whole scenario must pass.
In a console block each `$` line is run, and must print the lines after it, where `...` stands for anything.
Commands that start Spark are left to tests/spark, since Spark is optional and its runs vary.
Each page has a working folder of its own, with links to build/, docs/, scenarios/ and tests/.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WALL_TIME = re.compile(r"\d+\.\d+ s\b")


def shell(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["bash", "-c", command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def matches(expected: str, actual: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + r"\n"
        for line in WALL_TIME.sub("T", expected).splitlines()
    )
    return re.fullmatch(pattern, WALL_TIME.sub("T", actual)) is not None


def check_console(block: str, folder: Path) -> Iterator[str]:
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        if re.search(r"--on spark|restage (submit|verify)", command):
            continue
        actual = shell(command, folder).stdout
        if not matches(expected, actual):
            yield f"$ {command}\nshould print:\n{expected}but printed:\n{actual}"


def check_scenario(block: str, folder: Path) -> Iterator[str]:
    named = re.match(r"# (\S+\.yaml)\n", block)
    path = folder / (named[1] if named else "unnamed.yaml")
    if named and path.exists():
        if block[named.end() :] not in path.read_text():
            yield f"{named[1]} does not say what the page shows"
        return
    path.write_text(block)
    if (
        not named
        and re.search(r"^datasets:", block, re.MULTILINE)
        and re.search(r"^jobs:", block, re.MULTILINE)
    ):
        ran = shell(f"restage run {path.name}", folder)
        if ran.returncode != 0:
            yield f"this scenario does not pass:\n{block}{ran.stdout}"


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page: Path) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {link} leads nowhere"


def check_page(page: Path, restage: Path, root: Path) -> Iterator[str]:
    yield from check_links(page)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "build").symlink_to(restage.parent)
        for link in ("docs", "scenarios", "tests"):
            (folder / link).symlink_to(root / link)
        for language, block in BLOCK.findall(page.read_text()):
            if language == "yaml":
                yield from check_scenario(block, folder)
            elif language == "console":
                yield from check_console(block, folder)


def main() -> None:
    restage, root, *pages = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["PATH"] = f"{restage.parent}:{os.environ['PATH']}"
    mistakes = [f"{page.name}: {mistake}" for page in pages for mistake in check_page(page, restage, root)]
    sys.exit("\n".join(mistakes) or None)


if __name__ == "__main__":
    main()
