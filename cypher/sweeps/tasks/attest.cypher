// Notes $caller's $statement that copies in $sink are gone: the open ones of $sweep_id or, with no
// sweep, those whose absence has no reason; all of them, or $copy_ids. Gives how many it found, and
// how many of those no word can close: the held, and those that a store has shown, or has yet to be
// asked about, or that a writer may still write. Also gives their sweeps.
CALL () {
  MATCH (:Sweep {tenant: $tenant, sweep_id: $sweep_id})<-[:RECALLED_BY]-(copy:Copy) RETURN copy
UNION
  {{sweeps/sightings/_unexplained}}
  WITH copy WHERE $sweep_id IS NULL
  RETURN copy
}
MATCH (copy)-[:COPY_OF]->(envelope)
WHERE copy.sink = $sink AND ($copy_ids IS NULL OR copy.copy_id IN $copy_ids)
WITH collect(copy) AS asked, collect(envelope) AS envelopes
{{sweeps/holds/_held}}
UNWIND asked AS copy
MATCH (copy)-[:COPY_OF]->(envelope)
SET copy._lock = true REMOVE copy._lock
WITH copy, CASE
  WHEN copy.cleared_at IS NOT NULL THEN 'cleared'
  WHEN envelope IN held OR copy.state = 'held' THEN 'held'
  WHEN copy.confirmed_at IS NULL AND copy.lease_until > datetime() THEN 'writing'
  WHEN copy.state = 'pending' AND $connector <> 'webhook'
    AND ($connector <> 'manual' AND copy.was_found OR NOT $connector IN ['manual', 'worker'])
    THEN 'readable'
  ELSE 'open' END AS standing
SET copy += CASE WHEN standing = 'open' THEN {
  state: 'attested', attested_by: $caller, statement: $statement, cleared_at: datetime(),
  locator_until: datetime() + duration({days: $recheck_days}), due_at: null, lease_id: null,
  last_error: null, recheck_asked_at: null, look_at: null, missing_since: null, control_at: null
}
  // A recheck that cannot read the store would otherwise keep a later sweep open for ever.
  WHEN standing = 'cleared' AND copy.last_error IS NOT NULL
    THEN {due_at: null, lease_id: null, last_error: null, recheck_asked_at: null}
  ELSE {} END
WITH standing, collect(copy) AS copies
CALL (standing, copies) {
  UNWIND CASE standing WHEN 'open' THEN copies END AS copy
  MATCH (copy)-[:RECALLED_BY]->(owner)
  WITH DISTINCT owner
  CALL (owner) {
    {{sweeps/tasks/_reopen_owner}}
  }
  RETURN collect(owner.sweep_id) AS sweep_ids
}
RETURN standing, size(copies) AS count, sweep_ids
