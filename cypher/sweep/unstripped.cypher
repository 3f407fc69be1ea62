// The sweep's members that are not yet tombstones and that no hold covers, in locking order.
{{sweep/this}}
WITH sweep, {{hold/covered}} AS held
MATCH (sweep)<-[:REACHED_BY]-(envelope) WHERE envelope.erased_at IS NULL AND NOT envelope IN held
WITH envelope ORDER BY envelope.object_id
RETURN collect(elementId(envelope)) AS nodes
