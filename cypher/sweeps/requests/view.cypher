// The request $reference with its work and history, and whether it waits for more than holds.
MATCH (request:Request {tenant: $tenant, reference: $reference})
CALL (request) {
  MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep)
  WITH *, sweep.state = 'clearing' AND sweep.kind IN {{kinds.strips}} AS holds_matter
  {{sweeps/_held_members}}
  WITH request, sweep, {{sweeps/requests/_open_copies}} AS copies, {{sweeps/requests/_untold}} AS untold,
    {{sweeps/requests/_is_deleting}} AS is_deleting, size(held_members) AS held
  ORDER BY sweep.started_at
  RETURN collect(sweep {
      .sweep_id, .kind, .state, .reference,
      started_at: toString(sweep.started_at), deadline: toString(request.deadline)
    }) AS sweeps,
    collect(copies + CASE WHEN held > 0 THEN ['objects under a hold: ' + toString(held)] ELSE [] END
      + [name IN untold | name + ' to be told']) AS gaps,
    true IN collect(is_deleting) AS is_deleting
}
WITH *, {{sweeps/requests/_answered_at}} AS answered_at
RETURN {{sweeps/requests/_summary}} AS request, {{sweeps/requests/_history}} AS history, sweeps, is_deleting,
  COLLECT { UNWIND gaps AS some UNWIND some AS gap RETURN DISTINCT gap } AS waiting_for,
  COLLECT {
    MATCH (request)<-[:MADE_UNDER]-(report:AccessReport)
    RETURN report {.report_id, .requested_by, made_at: toString(report.made_at)} ORDER BY report.made_at
  } AS reports
