// What stands on $subject_ids, which are one person's: each id's link and bar, and their requests,
// sweeps and holds. Daily renewals would crowd out the rest.
MATCH (subject:Subject {tenant: $tenant}) WHERE subject.subject_id IN $subject_ids
WITH collect(subject) AS subjects
CALL () {
  {{reports/_subject_envelopes}}
  RETURN collect(envelope) AS envelopes
}
{{sweeps/holds/_covering}}
WITH *, COLLECT {
  UNWIND subjects AS subject
  MATCH (subject)-[:SELECTED_BY]->(sweep:Sweep) WHERE sweep.daily IS NULL
  WITH DISTINCT sweep RETURN sweep ORDER BY sweep.started_at DESC
} AS sweeps
RETURN COLLECT {
  UNWIND subjects AS subject
  OPTIONAL MATCH (subject)-[link:SAME_AS]->(person)
  RETURN subject {
    .subject_id, .status, alias_of: person.subject_id, linked_by: link.linked_by,
    linked_at: toString(link.linked_at), readmitted_at: toString(subject.readmitted_at)
  } ORDER BY link IS NOT NULL, link.linked_at
} AS ids, [sweep IN sweeps | {{reports/search/_sweep}}] AS sweeps, COLLECT {
  UNWIND subjects + sweeps AS own
  MATCH (own)-[:ASKED|MADE_UNDER]->(request)
  WITH DISTINCT request
  WITH request, {{sweeps/requests/_answered_at}} AS answered_at
  RETURN {{sweeps/requests/_summary}} ORDER BY request.logged_at DESC
} AS requests, COLLECT {
  CALL (subjects, covering) {
    UNWIND subjects AS subject
    MATCH (subject)-[:HELD_BY]->(hold {active: true}) RETURN hold
  UNION
    UNWIND covering AS hold RETURN hold
  }
  RETURN {{sweeps/holds/_view}}
} AS holds, COLLECT {
  UNWIND envelopes AS envelope
  MATCH (envelope)<-[:COPY_OF]-(copy) WHERE copy.cleared_at IS NULL
  WITH copy.sink AS sink, copy.state AS state, count(*) AS copies
  RETURN {sink: sink, state: state, copies: copies} ORDER BY sink, state
} AS copies
