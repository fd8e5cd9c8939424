"""The command of every job: `python -PS client.py EXPERIMENT KEY [BLOCK]`.

It hands the job to the run's server, or runs it itself where there is none, as on a cluster.
It is run as a file and imports almost nothing, so it starts in milliseconds.
"""

import _socket
import marshal
import os
import sys

# Names the server's socket.
WORKER = "FSD_WORKER"
# The last bits of a matrix product depend on the number of threads.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "BLIS_NUM", "VECLIB_MAXIMUM")
}


def hand_over(address: str, arguments: list[str]) -> None:
    """Have the server run the job on this process's streams, and exit, if it can be reached."""
    server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (1, 2))
    job = marshal.dumps((arguments, dict(os.environ), sys.path))
    try:
        server.connect(address)
        server.sendmsg([job], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    except OSError:
        return
    try:
        sys.exit(marshal.loads(server.recv(1000)))
    except (OSError, EOFError, KeyboardInterrupt):
        sys.exit("error: the run was stopped")


def import_fsdlib() -> None:
    """The fsdlib that this file belongs to, even in an environment that has another or none."""
    import gc
    import importlib.util
    import site
    from pathlib import Path

    if sys.flags.no_site:
        site.main()
    gc.set_threshold(200_000)  # at the default, imports alone set off hundreds of collections
    top = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("fsdlib", top)
    assert spec and spec.loader
    sys.modules["fsdlib"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["fsdlib"])


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    if WORKER in os.environ:
        hand_over(os.environ[WORKER], sys.argv[1:])
    import_fsdlib()
    if sys.argv[1] == "--serve":
        from fsdlib.pipeline.worker.server import serve

        serve(int(sys.argv[2]))
    else:
        from fsdlib.pipeline.job import main

        main(sys.argv[1:])
