"""The server behind `provstore.local()`: `python -m provstore.launch.child PIPE FATE`.

It tells its parent, as one line of JSON on the pipe, where it listens or why it cannot.
"""

import json
import os
import shutil
import sys

from provstore.errors import ProvstoreError
from provstore.launch.fate import Fate
from provstore.launch.serve import serve
from provstore.settings import load_settings


def main(pipe: int, fate: Fate) -> None:
    def report(message: object) -> None:
        os.write(pipe, json.dumps(message).encode() + b"\n")

    settings = load_settings()
    try:
        serve(settings, lambda started: report(started._asdict()), vet_policy=fate.vet)
    except ProvstoreError as error:
        report({"problem": error.to_problem()})
    finally:
        if fate != Fate.KEEP:
            shutil.rmtree(settings.data_dir, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), Fate(sys.argv[2]))
