// Brings the open copies of $tenant into line with its holds: covered ones wait, freed ones go.
// A worker's claim checks again, so this only keeps what sweeps report up to date.
WITH {{sweeps/holds/_covered}} AS held
{{sweeps/holds/_withhold}}
CALL (held) {
  WITH * WHERE $released
  MATCH (sweep:Sweep {tenant: $tenant}) WHERE sweep.state IN ['fencing', 'clearing']
  MATCH (sweep)<-[:RECALLED_BY]-(copy:Copy {state: 'held'})-[:COPY_OF]->(envelope)
  WHERE NOT envelope IN held
  SET copy._lock = true REMOVE copy._lock
  WITH copy WHERE copy.state = 'held'
  SET copy.state = 'pending', copy.due_at = CASE
    WHEN copy.confirmed_at IS NULL AND copy.lease_until > datetime() THEN copy.lease_until
    ELSE datetime() END
}
CALL (held) {
  WITH * WHERE $released
  MATCH (sweep:Sweep {tenant: $tenant}) WHERE sweep.state IN ['fencing', 'clearing']
  MATCH (sweep)<-[:RECALLED_BY]-(copy:Copy)-[:COPY_OF]->(envelope)
  WHERE ({{sweeps/tasks/_is_rechecking}} OR copy.state = 'unaccounted')
    AND copy.lease_id IS NULL AND NOT envelope IN held
  SET copy.due_at = datetime()
}
