"""A peer's side of the conversation: a request on each line in, its time on each line out."""

import json
import sys
import time


def serve(*works):
    by_name = {work.__name__: work for work in works}
    for line in sys.stdin:
        name, arguments = json.loads(line)
        started = time.perf_counter()
        by_name[name](**arguments)
        print(time.perf_counter() - started, flush=True)
