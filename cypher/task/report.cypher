// Takes $reports on copies of $tenant in $sink that are still under $lease_id.
UNWIND $reports AS report
MATCH (copy:Copy {tenant: $tenant, copy_id: report.copy_id})
SET copy._lock = true REMOVE copy._lock
WITH copy, report WHERE copy.lease_id = $lease_id AND copy.sink = $sink
WITH copy, report, coalesce(copy.attempts, 0) + 1 AS attempts,
  report.outcome IN ['pending', 'failed'] AS is_open,
  copy.cleared_at IS NOT NULL AND report.outcome IN ['verified_absent', 'pending'] AS came_back,
  datetime() + duration({days: $recheck_days}) AS window_end
SET copy += CASE
  WHEN is_open THEN {
    state: report.outcome, last_error: report.error, attempts: attempts,
    was_found: CASE WHEN report.outcome = 'pending' THEN true ELSE copy.was_found END,
    due_at: datetime() + duration({seconds: CASE WHEN attempts < 10 THEN 2 ^ attempts / 2 ELSE 300 END}),
    cleared_at: null, locator_until: null
  }
  WHEN copy.cleared_at IS NOT NULL AND NOT came_back THEN {
    state: CASE WHEN copy.state = 'attested' AND report.outcome = 'never_found'
      THEN 'verified_absent' ELSE copy.state END,
    due_at: null
  }
  ELSE {
    state: CASE WHEN copy.was_found AND report.outcome = 'never_found'
      THEN 'verified_absent' ELSE report.outcome END,
    attested_by: CASE WHEN report.outcome = 'attested' THEN $sink END,
    was_found: CASE WHEN report.outcome = 'verified_absent' THEN true ELSE copy.was_found END,
    cleared_at: datetime(), locator_until: window_end, due_at: null, last_error: null, attempts: null
  } END
SET copy.lease_id = null, copy.checked_at = datetime(),
  copy.reappeared_at = CASE WHEN came_back THEN datetime() ELSE copy.reappeared_at END
// A writer that never confirmed may only be slow, so its place is read again, ever less often.
FOREACH (_ IN CASE WHEN NOT is_open AND copy.confirmed_at IS NULL THEN [1] END |
  SET copy.due_at = datetime() + duration.inSeconds(copy.registered_at, datetime()))
WITH copy, came_back, is_open
CALL (copy, came_back, is_open) {
  WITH * WHERE came_back AND NOT is_open
  MATCH (copy)-[:RECALLED_BY]->(sweep:Sweep {state: 'complete'})
  SET sweep.state = 'clearing', sweep.completed_at = null, sweep.reopened = sweep.reopened + 1
}
{{task/reopen_sweeps}}
RETURN count(*) AS accepted
