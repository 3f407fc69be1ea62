// What would erasing a subject remove or retain, and who else is affected?
//
// A forecast that locks nothing. A dry run of the erasure gives the same objects, and also the
// recipients to notify and what to rebuild.
//
// $subject_ids (subjects): The ids of one person.
// <reports/_subject_envelopes>
MATCH (subject:Subject {tenant: $tenant}) WHERE subject.subject_id IN $subject_ids
CALL (subject) {
  MATCH (subject)<-[link:ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE link.anonymised IS NULL]-+(envelope)
  RETURN DISTINCT envelope
}
WITH envelope, count(*) AS subject_count
// </reports/_subject_envelopes>
WITH collect(envelope) AS envelopes
// <sweeps/holds/_held>
CALL (envelopes) {
  CALL (envelopes) {
  CALL () {
    MATCH (hold:Hold {tenant: $tenant, active: true})
    CALL (hold) { MATCH (hold)<-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM*0..]-(below) RETURN DISTINCT below }
    WITH below LIMIT 500
    RETURN CASE WHEN count(*) < 500 THEN collect(below) END AS few
  }
  CALL (envelopes, few) {
    UNWIND CASE WHEN few IS NULL THEN envelopes END AS start
    MATCH (start)-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM]->(above)
    RETURN collect(DISTINCT above) AS starts
  }
  WITH starts, coalesce(few, []) AS seen, 509 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  WITH starts, seen + found AS seen, 23 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  WITH starts, seen + found AS seen, 1 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  UNWIND seen + found AS hold
  WITH hold WHERE hold:Hold AND hold.active AND hold.tenant = $tenant
  RETURN hold
}
  CALL (hold) {
  WITH hold, hold.by_subject AS by_subject
  MATCH (hold)<-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM
    WHERE link.anonymised IS NULL OR NOT by_subject]-+(covered:Envelope)
  RETURN DISTINCT covered
}
  RETURN collect(DISTINCT covered) AS held
}
// </sweeps/holds/_held>
CALL (envelopes, held) {
  UNWIND envelopes AS envelope
  RETURN envelope, CASE
    WHEN
      // <sweeps/holds/_keeps>
      CASE WHEN envelope IN held THEN envelope.erased_at IS NULL
        OR EXISTS { MATCH (envelope)<-[:COPY_OF]-(left) WHERE left.cleared_at IS NULL } ELSE false END
      // </sweeps/holds/_keeps>
      THEN 'retained under a hold'
    WHEN envelope.status = 'ERASED' THEN 'already erased'
    ELSE 'erased'
  END AS outcome
UNION ALL
  // An erasure stops at an anonymising declassification.
  UNWIND envelopes AS reached
  MATCH (reached)<-[:WAS_DERIVED_FROM {anonymised: true}]-(envelope) WHERE envelope.status <> 'ERASED'
  RETURN envelope, 'retained as anonymous' AS outcome
}
WITH envelope, outcome, [id IN envelope.subject_ids + [(envelope)-[:ABOUT|MENTIONS]->(other) | other.subject_id]
  WHERE NOT id IN $subject_ids] AS others
RETURN envelope.object_id AS object_id, outcome,
  COUNT { (envelope)<-[:COPY_OF]-(copy) WHERE copy.cleared_at IS NULL } AS copies,
  CASE others WHEN [] THEN [] ELSE COLLECT { UNWIND others AS id RETURN DISTINCT id ORDER BY id } END AS other_subjects,
  envelope.many_subjects AS many_subjects
ORDER BY outcome, object_id
