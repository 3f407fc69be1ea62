// How $object_id was made, the holds that cover it, its copies, the decisions on it, and the sweeps
// that reached it.
MATCH (envelope:Envelope {tenant: $tenant, object_id: $object_id})
RETURN head([(envelope)-[:WAS_GENERATED_BY]->(made) | made {.run_id, .model, .model_version}]) AS made,
  COLLECT {
    CALL (envelope) {
      MATCH (envelope)-[:WAS_DERIVED_FROM|ABOUT|MENTIONS|HELD_BY]->+(above)
      WITH DISTINCT above WHERE above:Hold AND NOT above.by_subject
      RETURN above AS hold
    UNION
      MATCH (envelope)-[link:WAS_DERIVED_FROM|ABOUT|MENTIONS|HELD_BY WHERE link.anonymised IS NULL]->+(above)
      WITH DISTINCT above WHERE above:Hold
      RETURN above AS hold
    }
    WITH hold WHERE hold.active
    RETURN {{sweeps/holds/_view}}
  } AS holds,
  COLLECT {
    MATCH (envelope)<-[:COPY_OF]-(copy)
    WITH copy.sink AS sink, copy.state AS state, count(*) AS copies, max(copy.expires_at) AS last
    RETURN {sink: sink, state: state, copies: copies, expires_at: toString(last)} ORDER BY sink, state
  } AS copies,
  COLLECT {
    MATCH (envelope)<-[decided:DECIDED]-(disclosure)
    WITH disclosure.sink AS sink, decided.decision AS decision, decided.reason AS reason,
      decided.released AS released, count(*) AS times, max(disclosure.decided_at) AS last
    RETURN {
      sink: sink, decision: decision, reason: reason, released: released, times: times, last_at: toString(last)
    } ORDER BY sink, decision, reason
  } AS decisions,
  COLLECT {
    MATCH (envelope)-[:REACHED_BY]->(sweep) RETURN {{reports/search/_sweep}} ORDER BY sweep.started_at
  } AS sweeps
