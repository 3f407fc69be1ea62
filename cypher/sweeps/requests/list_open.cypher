// Up to $limit requests of $tenant that are not yet answered, newest first.
{{sweeps/requests/_perhaps_open}}
WITH request, {{sweeps/requests/_answered_at}} AS answered_at WHERE answered_at IS NULL
WITH request, answered_at ORDER BY request.logged_at DESC LIMIT $limit
RETURN {{sweeps/requests/_summary}} AS request
