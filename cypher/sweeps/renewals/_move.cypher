// Clauses: what the renewal makes of `envelope`, which may be kept until `latest`. Takes what `_own`
// binds, and binds `expires_at` and `moves`. What had expired when the renewal began, or has been
// taken by expiry since, stays as it is.
WITH *, CASE WHEN latest > envelope.expires_at THEN latest ELSE envelope.expires_at END AS expires_at
WITH *, coalesce(envelope.status = 'ACTIVE' AND envelope.expires_at > sweep.started_at
  AND none(other IN selecting WHERE other.kind IN {{kinds.by_clock}})
  AND (own > former_own OR expires_at > envelope.expires_at), false) AS moves
