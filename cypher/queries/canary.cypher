// Where has a canary travelled?
//
// Every object that carries it, with each sink that asked for that object. A tombstone carries no
// canary. This reads all of the tenant's envelopes.
//
// $canary_id (text): As it was given in `canary_ids`.
MATCH (envelope:Envelope {tenant: $tenant})
WHERE envelope.object_id IS NOT NULL AND $canary_id IN envelope.canary_ids
OPTIONAL MATCH (envelope)<-[decided:DECIDED]-(disclosure:Disclosure)
WITH envelope, disclosure.sink AS sink, decided.decision AS decision, decided.released AS released,
  count(decided) AS times, max(disclosure.decided_at) AS last_at
RETURN envelope.object_id AS object_id, envelope.transform AS transform, sink, decision, released,
  times, last_at
ORDER BY envelope.depth, object_id, sink, decision
