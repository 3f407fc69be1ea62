// How $object_id was made, the holds that cover it, its copies, the decisions on it, and the sweeps
// that reached it.
MATCH (envelope:Envelope {tenant: $tenant, object_id: $object_id})
WITH envelope, [envelope] AS envelopes
{{sweeps/holds/_covering}}
RETURN head([(envelope)-[:WAS_GENERATED_BY]->(made) | made {.run_id, .model, .model_version}]) AS made,
  [hold IN covering | {{sweeps/holds/_view}}] AS holds,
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
