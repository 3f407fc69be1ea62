// Each member of the sweep, parents first: whom else it concerns, and whether it was also made
// from something that survives. For an erasure of subjects that must be someone's data: nobody
// rebuilds a summary of an erased letter from the public policy beside it.
{{sweeps/_this}}
UNWIND [(sweep)<-[:REACHED_BY]-(member) | member] + {{sweeps/renewals/_renewed}} AS envelope
WITH sweep, envelope, [(envelope)-[:WAS_DERIVED_FROM]->(parent)
  WHERE parent.status = 'ACTIVE' AND NOT sweep IN [(parent)-[:REACHED_BY]->(other) | other] | parent] AS survivors
ORDER BY envelope.depth, envelope.object_id
RETURN collect(envelope {
  .object_id, .parent_ids, is_kept: {{sweeps/_kept_copies}} <> [],
  is_selected: sweep IN [(envelope)-[:SELECTED_BY]->(other) | other],
  has_survivor: any(parent IN survivors
    WHERE NOT sweep.by_subject OR parent.many_subjects OR parent.subject_ids <> []),
  subject_sets: [envelope.subject_ids, [(envelope)-[:ABOUT|MENTIONS]->(subject) | subject.subject_id]]
    + [parent IN survivors WHERE envelope.many_subjects | parent.subject_ids]
}) AS members
