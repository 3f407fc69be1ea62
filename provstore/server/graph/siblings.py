"""Sends rows that are alike, such as a document's chunks, as one, so that Neo4j works on it once.

`cypher/envelopes/_members.cypher` takes them apart again.
"""

from provstore.server.graph.connection import Row

# Neo4j counts a whole group against its memory limit once for each member.
_LARGEST = 64


def grouped(rows: list[Row], *own_fields: str) -> list[Row]:
    """Of each run that differs only in id and `own_fields`: the first, with its `siblings`."""
    groups: list[Row] = []
    ids: set[str] = set()
    blank, shared = dict.fromkeys(("object_id", *own_fields)), None
    for row in rows:
        # A repeated id starts a new group, which sees what the one before it wrote.
        if (rest := row | blank) == shared and row["object_id"] not in ids and len(ids) < _LARGEST:
            groups[-1].setdefault("siblings", []).append({name: row.get(name) for name in blank})
        else:
            groups.append(dict(row))
            shared = rest
            ids.clear()
        ids.add(row["object_id"])
    return groups
