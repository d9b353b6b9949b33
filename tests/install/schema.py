"""Usage: schema.py RESTAGE SCHEMA FOLDER

Fails unless every scenario under FOLDER fits the schema, and the schema knows exactly the names that the
loader does. The loader lists its names whenever it meets an unknown one, so each list is asked for that way.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import yaml

Json = dict[str, Any]
Probe = tuple[Json, set[str]]  # sections that hold the unknown name "zzz", and the schema's names there

JOB = {
    "datasets": {"a": {"range": 4, "partitions": 2}, "b": {"distinct": "a"}},
    "jobs": [{"count": "b"}],
}
UNKNOWN = {"zzz": 1}


def variants(definition: Json) -> Json:
    """The forms of a dataset, job, fault or moment, by the key that names each."""
    return {form["required"][0]: form for form in definition["anyOf"] if "required" in form}


def keys_inside_and_beside(name: str, form: Json) -> set[str]:
    keys = {*form["properties"], *form["properties"][name]["anyOf"][0]["properties"]} - {name}
    return keys - {"partition"} if "partitions" in keys else keys


def choices(definition: Json) -> set[str]:
    return set(definition["anyOf"][0]["enum"])


def key_probes(schema: Json) -> Iterator[Probe]:
    definitions = schema["definitions"]
    yield UNKNOWN, set(schema["properties"])
    for section in ("cluster", "expect"):
        yield {section: UNKNOWN}, set(definitions[section]["properties"])
    yield {"expect": {"stages": {"a": UNKNOWN}}}, set(definitions["metrics"]["properties"])

    yield {"datasets": {"a": UNKNOWN}}, set(variants(definitions["dataset"]))
    for name, form in variants(definitions["dataset"]).items():
        yield {"datasets": {"a": {name: 1, **UNKNOWN}}}, set(form["properties"])
    yield {"jobs": UNKNOWN}, set(variants(definitions["job"]))
    for name, form in variants(definitions["job"]).items():
        yield {"jobs": {name: "a", **UNKNOWN}}, set(form["properties"])
    yield {"faults": UNKNOWN}, set(variants(definitions["fault"]))
    for name, form in variants(definitions["fault"]).items():
        yield {"faults": {name: UNKNOWN}}, keys_inside_and_beside(name, form)
    yield {"faults": {"cancel_job": 0, "at": UNKNOWN}}, set(variants(definitions["moment"]))
    for name, form in variants(definitions["moment"]).items():
        yield {"faults": {"cancel_job": 0, "at": {name: UNKNOWN}}}, keys_inside_and_beside(name, form)


def choice_probes(definitions: Json) -> Iterator[Probe]:
    for key in ("placement", "order", "recovery", "fetch_order"):
        yield {"cluster": {key: "zzz"}}, choices(definitions["cluster"]["properties"][key])
    yield {"expect": {"violations": "zzz"}}, choices(definitions["rule"])
    yield {"expect": {"outcome": "zzz"}}, choices(definitions["outcome"])
    yield {"faults": {"hold": "zzz"}}, choices(definitions["message"])
    yield {"faults": {"isolate": 0, "from": "zzz"}}, choices(definitions["from"])
    yield {"faults": {"delete_output": "a", "file": "zzz"}}, choices(definitions["file"])
    yield {"faults": {"kill_task": "a", "point": "zzz"}}, choices(definitions["point"]) | {"record"}


def find_drift(restage: str, schema: Json) -> Iterator[str]:
    validator = jsonschema.Draft7Validator(schema)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probe.yaml")
        for sections, expected in [*key_probes(schema), *choice_probes(schema["definitions"])]:
            path.write_text(json.dumps(JOB | sections))
            message = subprocess.run([restage, "plan", path], capture_output=True, text=True).stderr
            listed = re.search(r"'zzz'.*\(known: (.*)\)", message)
            known = set(listed[1].split(", ")) if listed else set()
            if known != expected:
                yield f"{sections}: the schema and the loader differ on {sorted(known ^ expected)}: {message}"
            if validator.is_valid(JOB | sections):
                yield f"{sections}: the schema accepts it"


def read_scenario(path: Path) -> Any:
    # Other YAML readers take no unquoted ${name} inside brackets, so it is hidden from them.
    text = re.sub(r"\$\{(\w+)\}", r"OPEN_\1_CLOSE", path.read_text())
    return json.loads(re.sub(r"OPEN_(\w+?)_CLOSE", r"${\1}", json.dumps(yaml.safe_load(text))))


def find_misfits(schema: Json, folder: Path) -> Iterator[str]:
    validator = jsonschema.Draft7Validator(schema)
    paths = sorted(folder.rglob("*.yaml"))
    if not paths:
        yield f"{folder} holds no scenario"
    for path in paths:
        for error in validator.iter_errors(read_scenario(path)):
            yield f"{path}: {list(error.absolute_path)}: {error.message}"


def main() -> int:
    restage, schema_path, folder = sys.argv[1:]
    schema = json.loads(Path(schema_path).read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    problems = [*find_drift(restage, schema), *find_misfits(schema, Path(folder))]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
