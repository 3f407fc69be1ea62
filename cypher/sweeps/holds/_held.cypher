// Clause: binds `held`, which has each of `envelopes` that a hold of $tenant covers, and may have more.
CALL (envelopes) {
  {{sweeps/holds/_candidates}}
  {{sweeps/holds/_covered_by}}
  RETURN collect(DISTINCT covered) AS held
}
