// Objects made from $since and before $before, either of which may be null.
MATCH (envelope:Envelope {tenant: $tenant})
USING INDEX envelope:Envelope(tenant, created_at)
WHERE datetime(coalesce($since, '0001-01-01')) <= envelope.created_at < datetime(coalesce($before, '9999-01-01'))
WITH envelope ORDER BY envelope.tenant DESC, envelope.created_at DESC
{{reports/search/_narrowed}}
