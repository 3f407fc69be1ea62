// For each of $due, which names a request or else a sweep, the people whom it concerns.
UNWIND $due AS due
OPTIONAL MATCH (request:Request {tenant: $tenant, reference: due.reference})
OPTIONAL MATCH (sweep:Sweep {tenant: $tenant, sweep_id: due.sweep_id})
RETURN due {
  .*, subject_ids: CASE WHEN request IS NULL THEN sweep.subject_ids ELSE {{sweeps/requests/_people}} END
} AS due
