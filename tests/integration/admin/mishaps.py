"""Servers that each meet one mishap during an erasure: python mishaps.py MISHAP...

Each erases the subject that is named like its mishap. Their exit codes are printed.
"""

import asyncio
import multiprocessing
import os
import resource
import signal
import sys

from provstore.errors import Unavailable
from provstore.model.sweeps import SweepRequest
from provstore.server import journal_file, secret_files
from provstore.server.service.admin import tokens
from provstore.server.service.sweeps import fence, lifecycle
from provstore.server.store import open_store
from provstore.settings import Settings

REFUSED = 3
append = journal_file.append


def die(*_, **__):
    os.kill(os.getpid(), signal.SIGKILL)


def killed_before_the_entry(_):
    journal_file.append = die


def killed_between_entry_and_commit(_):
    journal_file.append = lambda *arguments: die(append(*arguments))


def killed_after_the_commit(_):
    fence.carry_on = die


def disk_fills_in_the_middle_of_the_entry(settings):
    room = settings.journal_path.stat().st_size + 40
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


MISHAPS = [
    killed_before_the_entry,
    disk_fills_in_the_middle_of_the_entry,
    killed_after_the_commit,
    killed_between_entry_and_commit,
]


async def erase_with(mishap):
    async with open_store(settings := Settings()) as store:
        caller = await tokens.authenticate(store, secret_files.admin_token(settings))
        globals()[mishap](settings)
        try:
            await lifecycle.start(store, caller, SweepRequest(kind="erase", subject_ids=[mishap]))
        except Unavailable as error:
            return REFUSED if "journal cannot be written" in error.detail else 1


if __name__ == "__main__":
    for mishap in sys.argv[1:]:
        server = multiprocessing.get_context("fork").Process(
            target=lambda mishap=mishap: sys.exit(asyncio.run(erase_with(mishap)))
        )
        server.start()
        server.join()
        print(server.exitcode, flush=True)
