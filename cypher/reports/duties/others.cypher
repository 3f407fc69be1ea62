// The recipients to tell, the holds to review within $warning_days, the copies that wait to be
// deleted, and those that a store does not show.
RETURN COLLECT {
  {{sweeps/requests/_untold_notices}}
  WITH DISTINCT sweep, sink.name AS sink, sink.operator AS operator, {{sweeps/requests/_facts}}.deadline AS deadline
  RETURN sweep {
    .sweep_id, .kind, .reference, sink, operator, subject_ids: coalesce(sweep.subject_ids, []),
    deadline: toString(deadline), days_left: duration.inDays(date(), deadline).days
  } ORDER BY deadline, sweep.started_at, sink
} AS recipients, COLLECT {
  MATCH (hold:Hold {tenant: $tenant, active: true})
  WHERE hold.review_on <= date() + duration({days: $warning_days})
  RETURN {{sweeps/holds/_view}} ORDER BY hold.review_on
} AS holds, COLLECT {
  MATCH (copy:Copy {tenant: $tenant}) WHERE copy.state IN ['pending', 'held', 'failed']
  WITH copy.sink AS sink, copy.state AS state, count(*) AS copies, max(copy.last_error) AS last_error
  RETURN {sink: sink, state: state, copies: copies, last_error: last_error} ORDER BY sink, state
} AS copies, COLLECT {
  {{sweeps/sightings/_unexplained}}
  WITH copy.sink AS sink, count(*) AS copies, CASE copy.state WHEN 'unaccounted' THEN 'unaccounted' ELSE 'missing' END AS state
  RETURN {sink: sink, state: state, copies: copies} ORDER BY sink, state
} AS alarms
