// Expression: `request` as lists show it, given its `answered_at`.
request {
  .reference, .right, .regulation, subject_ids: {{sweeps/requests/_people}},
  state: coalesce(request.outcome, CASE WHEN answered_at IS NULL THEN 'open' ELSE 'answered' END),
  received_on: toString(request.received_on), deadline: toString(request.deadline),
  logged_at: toString(request.logged_at), answered_at: toString(answered_at)
}
