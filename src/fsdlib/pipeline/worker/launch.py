"""Starting a run's server, which lives until the process that started it lets go of it."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from fsdlib.pipeline.worker import client

# A socket's path may have 108 bytes.
LONGEST_FOLDER = 80
# Left to itself, glibc gives each large temporary array back to the system, and faults it in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


class Worker:
    """Only Linux can safely fork a process that has loaded numpy. Elsewhere jobs start alone."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted and sys.platform == "linux"
        self._server: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        if self._server or not self._is_wanted:
            return
        is_short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_FOLDER
        # Only its owner can enter this folder.
        address = Path(tempfile.mkdtemp(prefix="fsd-", dir=None if is_short else "/tmp"), "socket")
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(str(address))
            listener.listen(socket.SOMAXCONN)
            command = [sys.executable, "-PS", client.__file__, "--serve", str(listener.fileno())]
            # Its standard input closes when this process ends, however that ends.
            self._server = subprocess.Popen(
                command,
                env=KEEP_MEMORY | dict(os.environ),
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
        os.environ[client.WORKER] = str(address)
        atexit.register(self.stop)

    def stop(self) -> None:
        os.environ.pop(client.WORKER, None)
        if self._server:
            self._server.terminate()
            self._server.communicate()
        self._server, self._is_wanted = None, False
