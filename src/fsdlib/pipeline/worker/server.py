"""Forks each job from a process that has its libraries loaded. It runs no component itself."""

import gc
import importlib
import marshal
import multiprocessing
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import psutil

from fsdlib.errors import FsdError
from fsdlib.pipeline import job
from fsdlib.pipeline.store.digests import file_digest
from fsdlib.pipeline.store.layout import is_built_in
from fsdlib.pipeline.worker import client

# Once a job has loaded a part of these, later jobs find it loaded. They start no threads.
LIBRARIES = [
    "cvxpy",
    "fontTools",
    "fsdlib",
    "jinja2",
    "matplotlib",
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "xarray",
]
LONGEST_MESSAGE = 2**20


@dataclass
class _Job:
    process: BaseProcess
    client: socket.socket
    loaded: Connection


class _Server:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.jobs: list[_Job] = []
        # The bytes that each module of fsdlib was loaded from.
        self.digests: dict[str, str | None] = {}

    def preload(self, modules: list[str]) -> None:
        if not modules:
            return
        for name in modules:
            with suppress(Exception):  # a job that needs it will report it
                importlib.import_module(name)
        for name, module in sys.modules.items():
            if is_built_in(name) and name not in self.digests:
                self.digests[name] = file_digest(module.__file__ or "")
        gc.freeze()  # or each job's collector would copy every page

    def run(self) -> None:
        while True:
            watched: list[Any] = [sys.stdin, self.listener]
            for one in self.jobs:
                watched += [one.client, one.process.sentinel if one.loaded.closed else one.loaded]
            # A process that a job left behind may hold its pipes open.
            ready = wait(watched, timeout=1)
            if sys.stdin in ready:
                return
            for one in list(self.jobs):
                self._attend(one, ready)
            if self.listener in ready:
                self._start(self.listener.accept()[0])

    def _start(self, caller: socket.socket) -> None:
        message, streams, *_ = socket.recv_fds(caller, LONGEST_MESSAGE, 2)
        if message:
            loaded, report = multiprocessing.Pipe(duplex=False)
            process = multiprocessing.get_context("fork").Process(
                target=self._be_job, args=(caller, streams, report, *marshal.loads(message))
            )
            process.start()
            report.close()
            self.jobs.append(_Job(process, caller, loaded))
        for stream in streams:
            os.close(stream)

    def _attend(self, one: _Job, ready: list[Any]) -> None:
        if one.client in ready:  # it says nothing more, so it has gone
            _kill(one.process.pid)
            one.process.join()
        if one.loaded in ready:
            with one.loaded, suppress(EOFError, OSError):
                self.preload(one.loaded.recv())
        if one.process.sentinel in ready:
            one.process.join()
        if (code := one.process.exitcode) is not None:
            self.jobs.remove(one)
            with one.client, one.loaded, suppress(OSError):
                one.client.send(marshal.dumps(code if code >= 0 else _death(-code)))

    def _be_job(
        self,
        caller: socket.socket,
        streams: list[int],
        report: Connection,
        arguments: list[str],
        environment: dict[str, str],
        path: list[str],
    ) -> None:
        for inherited in (self.listener, caller, *(one.client for one in self.jobs)):
            inherited.close()
        for number, stream in enumerate(streams, start=1):
            os.dup2(stream, number)
            os.close(stream)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        os.environ.clear()
        os.environ.update(environment)
        del os.environ[client.WORKER]
        sys.path[:0] = [folder for folder in path if folder not in sys.path]
        if legacy := sys.modules.get("numpy.random"):
            legacy.seed()  # or all jobs would share numpy's global stream
        if not self._serves(*arguments[:2]):
            for name in self.digests:
                del sys.modules[name]
            client.import_fsdlib()
        before = set(sys.modules)
        importlib.import_module(job.__name__).main(arguments)
        new = [name for name in sys.modules if name not in before]
        report.send([name for name in new if name.partition(".")[0] in LIBRARIES])

    def _serves(self, experiment: str, key: str) -> bool:
        """Whether the loaded fsdlib is the key's. A user's code must be seen importing its own."""
        try:
            request = job.read_request(experiment, key)
        except FsdError:
            return True
        return not request.get("runs_own_code") and all(
            self.digests.get(name, source["bytes"]) == source["bytes"]
            for name, source in request.get("sources", {}).items()
        )


def _death(number: int) -> str:
    cause = ", as a job is when memory runs out" * (number == signal.SIGKILL)
    return f"error: the job was ended by {signal.Signals(number).name}{cause}"


def _kill(pid: int | None) -> None:
    """A job, and whatever it started."""
    with suppress(psutil.Error):
        for process in [top := psutil.Process(pid), *top.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


def serve(descriptor: int) -> None:
    server = _Server(socket.socket(fileno=descriptor))

    def stop(*_: Any) -> None:
        for one in server.jobs:
            _kill(one.process.pid)
            one.process.join()
        shutil.rmtree(Path(server.listener.getsockname()).parent, ignore_errors=True)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake decides what Ctrl-C ends
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    try:
        server.preload(["fsdlib.pipeline.worker.warm"])
        server.run()
    finally:
        stop()
