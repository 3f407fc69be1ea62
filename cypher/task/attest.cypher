// Notes $caller's $statement that the open copies of $sweep_id in $sink are gone: all of them, or
// $copy_ids. Held copies are left open.
WITH {{hold/covered}} AS held
MATCH (:Sweep {tenant: $tenant, sweep_id: $sweep_id})<-[:RECALLED_BY]-(copy:Copy)-[:COPY_OF]->(envelope)
WHERE copy.sink = $sink AND ($copy_ids IS NULL OR copy.copy_id IN $copy_ids)
SET copy._lock = true REMOVE copy._lock
WITH copy, copy.cleared_at IS NULL AND NOT envelope IN held AS is_open
SET copy += CASE WHEN is_open THEN {
  state: 'attested', attested_by: $caller, statement: $statement, cleared_at: datetime(),
  locator_until: datetime() + duration({days: $recheck_days}), due_at: null, lease_id: null, last_error: null
} ELSE {} END
RETURN count(copy) AS found
