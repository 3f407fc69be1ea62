// Clauses: goes on with `sweep` and `copy` only if `sink` would be refused `envelope`, a node or map.
//
// The fence and the first request's scope are not limits of the sink. Nor is the withdrawal of the
// copy's first purpose, while another is left.
WITH sweep, copy, sink, envelope {
    .*, status: 'ACTIVE', withdrawn_purposes: CASE WHEN {{rules/_has_no_purpose_left}} THEN ['*'] ELSE [] END
  } AS envelope,
  copy.purpose AS purpose, envelope.subject_ids AS scope, true AS window_open
{{rules/_decide}}
WITH sweep, copy WHERE decision <> 'ALLOW'
