// The holds that keep the sweep open: those on a member, or on what deleting a copy would take.
{{sweeps/_this}}
WITH sweep, COLLECT {
  MATCH (sweep)<-[:RECALLED_BY]-(copy:Copy {state: 'held'})-[:AT]->(own)
  UNWIND [own.locator_hash] + coalesce(copy.waits_for, []) AS hash
  WITH DISTINCT hash
  MATCH (:Location {locator_hash: hash})<-[:AT]-(other:Copy)-[:COPY_OF]->(envelope)
  WHERE other.cleared_at IS NULL
  RETURN DISTINCT envelope
} AS beside
WITH *, beside + [(sweep)<-[:REACHED_BY]-(member) | member] AS envelopes
{{sweeps/holds/_candidates}}
{{sweeps/holds/_covered_by}}
WITH hold WHERE covered IN beside OR sweep IN [(covered)-[:REACHED_BY]->(other) | other]
WITH hold, count(*) AS objects ORDER BY hold.placed_at
RETURN collect(hold {.hold_id, .ground, review_on: toString(hold.review_on)}) AS holds
