// Has the stores read again for each cleared copy of $sweep_id that a worker checked before, or
// whose sink is one of $connected_sinks. Open copies are tried again at once.
MATCH (:Sweep {tenant: $tenant, sweep_id: $sweep_id})<-[:RECALLED_BY]-(copy:Copy)
SET copy._lock = true REMOVE copy._lock
WITH copy WHERE copy.lease_id IS NULL AND CASE
  WHEN copy.cleared_at IS NULL THEN copy.state = 'failed'
  ELSE copy.checked_at IS NOT NULL OR copy.sink IN $connected_sinks END
SET copy += CASE WHEN copy.encrypted_locator IS NULL THEN {}
  ELSE {due_at: datetime(), recheck_asked_at: datetime()} END
RETURN count(copy.encrypted_locator) AS rechecking, count(*) AS copies
