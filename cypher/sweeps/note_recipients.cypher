// Lists whom to notify: sinks that were given a member and hold no copy that we know of, and the
// recipients of exports, unless the sweep asks them to delete it all. Of a withdrawal, only those
// sinks need to hear that were given it for a purpose that is withdrawn.
{{sweeps/_this}}
CALL (sweep) {
  MATCH (sweep)<-[:REACHED_BY]-(envelope)<-[:DECIDED {released: true}]-(disclosure)-[:TO]->(sink:Sink)
  WHERE NOT sink.name IN [(envelope)<-[:COPY_OF]-(copy) | copy.sink]
    AND (NOT sweep.kind IN {{kinds.withdraws}} OR sweep.purposes = ['*'] OR disclosure.purpose IN sweep.purposes)
  RETURN sink, disclosure.decided_at AS at
UNION ALL
  WITH [(sweep)<-[:REACHED_BY]-(member) | member] AS envelopes
  {{exchange/_exports}}
  WITH export WHERE export.recipient IS NOT NULL
    AND NOT (export.makes_copies IS NOT NULL AND sweep.kind IN {{kinds.deletes_all}})
  OPTIONAL MATCH (known:Sink {policy_version: export.policy_version, name: export.recipient})
  MERGE (sink:Sink {policy_version: coalesce(known.policy_version, 'none'), name: export.recipient})
  RETURN sink, export.decided_at AS at
}
WITH sweep, sink, max(at) AS last_disclosed_at
// MERGE would lock the sink, for which every decision would then wait, also behind a dry run.
SET sweep._lock = true REMOVE sweep._lock
FOREACH (_ IN CASE WHEN NOT sink IN [(sweep)-[:MUST_NOTIFY]->(other) | other] THEN [1] END |
  CREATE (sweep)-[:MUST_NOTIFY {untold_in: $tenant}]->(sink))
FOREACH (notice IN [(sweep)-[notice:MUST_NOTIFY]->(other) WHERE other = sink | notice] |
  SET notice.last_disclosed_at = last_disclosed_at)
