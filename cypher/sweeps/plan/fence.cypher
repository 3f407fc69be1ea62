// Makes $nodes members of the sweep and accounts for their copies, but changes neither.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (envelope:Envelope) WHERE elementId(envelope) = node
CALL (sweep, envelope) {
  CREATE (envelope)-[:REACHED_BY]->(sweep)
  {{sweeps/_fenced_copies}}
  {{sweeps/tasks/_account_for_copy}}
}
