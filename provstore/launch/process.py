"""Child processes that end with their parent, however it ends."""

import subprocess
from collections.abc import Sequence
from typing import Any

STOP_SECONDS = 60


class TetheredProcess(subprocess.Popen[bytes]):
    """A child in a session of its own, so that Ctrl-C reaches only the parent, which then stops
    things in order.

    The tether is a shell that waits on a pipe from the parent. Even SIGKILL closes that pipe,
    and the shell then asks the child to stop.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        super().__init__(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        self._tether = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill {self.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def stop(self) -> None:
        """End the child, by force if asking fails. Call it also after the child ends by itself."""
        self.terminate()
        try:
            self.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            self.wait()
        with self._tether:
            self._tether.kill()
