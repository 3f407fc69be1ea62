// Expression: `sweep` as a row of a list. Of one that can be lifted, it has the first objects named.
sweep {
  .sweep_id, .kind, .state, .standing, .reference, .reason, .purposes, .requested_by,
  started_at: toString(sweep.started_at), subject_ids: coalesce(sweep.subject_ids, []),
  object_ids: COLLECT {
    WITH sweep WHERE sweep.kind IN {{kinds.can_be_lifted}}
    MATCH (sweep)<-[:SELECTED_BY]-(named:Envelope) RETURN named.object_id LIMIT 100
  }
}
