// Gives the sweep up to $limit expired envelopes and as many expired copies, none under a hold.
{{sweep/this}}
WITH sweep, {{hold/covered}} AS held
CALL (sweep, held) {
  {{upkeep/expired_envelopes}}
    AND envelope.tenant = $tenant AND NOT envelope IN held
  WITH sweep, envelope LIMIT $limit
  WITH * ORDER BY envelope.object_id
  CREATE (envelope)-[:SELECTED_BY]->(sweep)
  RETURN count(*) AS envelopes
}
CALL (sweep, held) {
  {{upkeep/expired_copies}}
    AND copy.tenant = $tenant
  MATCH (copy)-[:COPY_OF]->(envelope) WHERE NOT envelope IN held
  WITH sweep, copy LIMIT $limit
  {{task/recall_copy}}
  RETURN count(*) AS copies
}
RETURN envelopes + copies AS selected
