// Objects whose id starts with $start.
MATCH (envelope:Envelope {tenant: $tenant})
USING INDEX envelope:Envelope(tenant, object_id)
WHERE envelope.object_id STARTS WITH $start
{{reports/search/_narrowed}}
