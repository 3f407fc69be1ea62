// Clause: binds `covering`, the holds of $tenant that cover any of `envelopes`.
CALL (envelopes) {
  {{sweeps/holds/_candidates}}
  {{sweeps/holds/_covered_by}}
  WITH hold, covered WHERE covered IN envelopes
  RETURN collect(DISTINCT hold) AS covering
}
