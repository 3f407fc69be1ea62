"""ml-metadata on SQLite, given the same rows. It stores labels, and computes and checks none."""

import sys
from collections import defaultdict

from ml_metadata import metadata_store
from ml_metadata.proto import metadata_store_pb2 as pb
from serving import serve

LABELS = {"sensitivity": "PERSONAL", "integrity": "UNTRUSTED", "purposes": "quality,support"}

config = pb.ConnectionConfig()
config.sqlite.filename_uri = sys.argv[1]
store = metadata_store.MetadataStore(config)
OBJECT = store.put_artifact_type(pb.ArtifactType(name="object"))
STEP = store.put_execution_type(pb.ExecutionType(name="step"))
ids = {}


def artifact(row):
    labels = {name: pb.Value(string_value=value) for name, value in LABELS.items()}
    return pb.Artifact(type_id=OBJECT, name=row["object_id"], custom_properties=labels)


def record(rows):
    """Its quickest way to write a batch: one call for each kind of thing."""
    made = store.put_artifacts([artifact(row) for row in rows])
    ids.update(zip((row["object_id"] for row in rows), made, strict=True))
    outputs = defaultdict(list)
    for row in rows:
        if "parent_ids" in row:
            outputs[row.get("activity_id", row["object_id"])].append(row)
    steps = store.put_executions([pb.Execution(type_id=STEP) for _ in outputs])
    store.put_events(
        [
            pb.Event(artifact_id=ids[object_id], execution_id=step, type=kind)
            for made, step in zip(outputs.values(), steps, strict=True)
            for kind, object_ids in [
                (pb.Event.INPUT, made[0]["parent_ids"]),
                (pb.Event.OUTPUT, [row["object_id"] for row in made]),
            ]
            for object_id in object_ids
        ]
    )


def record_singly(rows):
    for row in rows:
        inputs = [
            (None, pb.Event(artifact_id=ids[id_], type=pb.Event.INPUT)) for id_ in row["parent_ids"]
        ]
        output = (artifact(row), pb.Event(type=pb.Event.OUTPUT))
        store.put_execution(pb.Execution(type_id=STEP), [*inputs, output], [])


def lineage(object_id, direction, expected):
    """One call goes at most 100 hops, which is 50 steps, so a chain takes many."""
    options = pb.LineageSubgraphQueryOptions(max_num_hops=100, direction=direction)
    fields = ["artifacts"] if direction == "DOWNSTREAM" else ["artifacts", "events"]
    start, found = ids[object_id], 0
    for _ in range(expected):
        options.starting_artifacts.filter_query = f"id = {start}"
        artifacts = store.get_lineage_subgraph(options, fields).artifacts
        if (found := found + len(artifacts) - 1) >= expected:
            break
        start = min(artifact.id for artifact in artifacts)
    if found != expected:
        sys.exit(f"ml-metadata found {found} of {expected}")


serve(record, record_singly, lineage)
