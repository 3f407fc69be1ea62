"""The Python client: operations that do no I/O, under one blocking and one async transport."""
