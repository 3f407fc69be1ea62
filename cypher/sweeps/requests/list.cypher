// Up to $limit requests of $tenant that were logged by $until, if that is given, newest first.
MATCH (request:Request {tenant: $tenant})
WHERE request.logged_at <= datetime(coalesce($until, '9000-01-01'))
WITH request ORDER BY request.tenant DESC, request.logged_at DESC LIMIT $limit
WITH request, {{sweeps/requests/_answered_at}} AS answered_at
RETURN {{sweeps/requests/_summary}} AS request
