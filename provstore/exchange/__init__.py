"""PROV out and in, free of I/O.

Out: the graph's rows > `outgoing` > records > `write`.
In: `read` > records > `document` > `dependencies` and `incoming` > `ordering`.
"""
