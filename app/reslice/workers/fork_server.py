"""The server's handle on the process that forks the workers.

`multiprocessing` has a fork server too, but it listens on a path in the temporary folder, which cleaners remove, and
starting it blocks the event loop. This one is reached through a socket pair, so the server needs no file.
"""

import logging
import os
import socket
import subprocess
import sys

from reslice.workers.errors import NoWorkerError, WorkerDiedError
from reslice.workers.worker import Worker

logger = logging.getLogger(__name__)


class ForkServer:
    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._has_forked = False

    @property
    def ready(self) -> bool:
        """Whether it runs, and has shown that it can start a worker."""
        return self._has_forked and self._running is not None and self._running[0].poll() is None

    async def start_worker(self) -> Worker:
        # The first try may reach a fork server that is just dying.
        for _ in range(2):
            requests = None
            try:
                requests = self._requests()
                ours, theirs = socket.socketpair()
                with ours, theirs:
                    socket.send_fds(requests, [b"w"], [theirs.fileno()])
                    channel = ours.dup()
                worker = await Worker.connect(channel)
            except (OSError, WorkerDiedError) as error:
                logger.warning("A worker did not start: %s", getattr(error, "strerror", "its fork server ended"))
                if self._running and self._running[1] is requests:
                    self.stop()
            else:
                self._has_forked = True
                return worker
        raise NoWorkerError

    def stop(self) -> None:
        """The workers live on."""
        if self._running:
            process, requests = self._running
            self._running, self._has_forked = None, False
            requests.close()
            process.kill()
            process.wait()

    def _requests(self) -> socket.socket:
        """The socket of a running fork server, which is started if need be."""
        if self._running and self._running[0].poll() is not None:
            self.stop()
        if self._running is None:
            self._running = self._launch()
        return self._running[1]

    def _launch(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        program = f"from reslice.workers.child import fork_workers; fork_workers({self._memory_bytes})"
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],  # -P: the current directory may hold someone else's modules.
                stdin=theirs.fileno(),
                # Each worker has one core, and a BLAS thread's buffers would count against its memory.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C signals the server's whole group, but running jobs must finish.
            )
            ours.setblocking(False)
            return process, ours.dup()
