// Expression: `sweep` as a row of a list.
sweep {
  .sweep_id, .kind, .state, .standing, .reference, .reason, .purposes, .requested_by,
  started_at: toString(sweep.started_at), subject_ids: coalesce(sweep.subject_ids, [])
}
