// The newest $limit holds that are $active, or not, and were placed by $until if that is given.
MATCH (hold:Hold {tenant: $tenant, active: $active})
USING INDEX hold:Hold(tenant, active, placed_at)
WHERE hold.placed_at <= datetime(coalesce($until, '9000-01-01'))
WITH hold ORDER BY hold.tenant DESC, hold.active DESC, hold.placed_at DESC LIMIT $limit
RETURN {{sweeps/holds/_view}} AS hold
