// Hold $hold_id, how many objects it covers, and how many of those are past their expiry.
MATCH (hold:Hold {tenant: $tenant, hold_id: $hold_id})
CALL (hold) {
  {{sweeps/holds/_covered_by}}
  RETURN count(*) AS objects,
    count(CASE WHEN covered.expires_at <= datetime() AND covered.status <> 'ERASED' THEN 1 END) AS expired
}
RETURN {{sweeps/holds/_view}} AS hold, objects, expired
