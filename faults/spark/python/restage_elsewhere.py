"""Makes a Python worker look like one on another executor, a day or so later, as a recomputation may be.

faults/spark/java/watch/Elsewhere.java says in which tasks, and does the same for the JVM. Only the
application is deceived: Python's own library and PySpark see the truth.
"""

from __future__ import annotations

import datetime
import gc
import os
import platform
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

DAY = 24 * 60 * 60
HOUR_MINUTE_SECOND = 3661
FIRST_IMPOSSIBLE_PID = 1 << 22  # so no process can be signalled by mistake
LIBRARY = os.path.dirname(os.__file__)


def place() -> int:
    """0 for here and now."""
    contexts = getattr(sys.modules.get("pyspark.taskcontext"), "TaskContext", None)
    task = contexts and contexts.get()
    return int(task and task.getLocalProperty("restage.place") or 0)


def delay() -> int:
    return DAY + HOUR_MINUTE_SECOND * place()


def host(_real: str = "") -> str:
    """A name that resolves to this machine, without asking any server."""
    return f"127.0.0.{1 + place()}"


def is_deceived(frame: Any, packages_too: bool) -> bool:
    file = frame.f_code.co_filename
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package in ("pyspark", "py4j", __name__) or not place():
        return False
    return packages_too if "-packages" in file else not file.startswith((LIBRARY, "<frozen"))


class Altered:
    """A function whose answer changes when it is asked about here and now, and so with few arguments.

    It is an object, since a function would turn into a method where a class stores it, as logging does.
    """

    def __init__(
        self, real: Any, alter: Callable[..., Any], most: int = 0, packages_too: bool = True
    ) -> None:
        self.real, self.alter, self.most, self.packages_too = real, alter, most, packages_too

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        answer = self.real(*arguments, **options)
        if len(arguments) > self.most or not is_deceived(sys._getframe(1), self.packages_too):
            return answer
        return self.alter(answer, *arguments)


def replace(module: Any, name: str, alter: Callable[..., Any], **options: Any) -> None:
    setattr(module, name, Altered(getattr(module, name), alter, **options))


def delay_constructor(owner: type, name: str) -> None:
    members = gc.get_referents(owner.__dict__)[0]  # a built-in class allows no assignment
    real = members[name]

    def later(cls: type[Any], /, *arguments: Any, **options: Any) -> Any:
        now = real.__get__(None, cls)(*arguments, **options)
        return now + datetime.timedelta(seconds=delay()) if is_deceived(sys._getframe(1), True) else now

    members[name] = classmethod(later)


def install() -> None:
    replace(time, "time", lambda now: now + delay())
    replace(time, "time_ns", lambda now: now + delay() * 10**9)
    replace(time, "localtime", lambda _: time.localtime(time.time() + delay()))
    replace(time, "gmtime", lambda _: time.gmtime(time.time() + delay()))
    replace(
        time, "strftime", lambda _, form: time.strftime(form, time.localtime(time.time() + delay())), most=1
    )
    delay_constructor(datetime.date, "today")
    delay_constructor(datetime.datetime, "now")
    delay_constructor(datetime.datetime, "utcnow")
    # Libraries such as psutil look their process up.
    replace(os, "getpid", lambda _: FIRST_IMPOSSIBLE_PID + place(), packages_too=False)
    replace(os, "uname", lambda real: os.uname_result((real[0], host(), *real[2:])))
    replace(socket, "gethostname", host)
    replace(socket, "getfqdn", host)
    replace(platform, "node", host)
