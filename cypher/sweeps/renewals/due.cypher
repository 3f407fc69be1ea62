// What the renewal names and all that is in use below, parents first; none once nothing can move.
{{sweeps/_this}}
MATCH (sweep)<-[:STARTED]-(renewal:Renewal)
CALL (sweep) {
  MATCH (sweep)<-[link:SELECTED_BY|WAS_DERIVED_FROM WHERE startNode(link).status = 'ACTIVE']-+(envelope)
  RETURN DISTINCT envelope
}
{{sweeps/renewals/_own}}
WITH *, {{rules/_latest_expiry}} AS latest
{{sweeps/renewals/_move}}
WITH envelope, moves ORDER BY envelope.depth, envelope.object_id
WITH collect(elementId(envelope)) AS nodes, true IN collect(moves) AS is_due
RETURN CASE WHEN is_due THEN nodes ELSE [] END AS nodes
