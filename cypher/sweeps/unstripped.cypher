// The sweep's members that are not yet tombstones, in locking order.
{{sweeps/_this}}
MATCH (sweep)<-[:REACHED_BY]-(envelope) WHERE envelope.erased_at IS NULL
WITH envelope ORDER BY envelope.object_id
RETURN collect(elementId(envelope)) AS nodes
