// The verifications whose authority this sweep, which asks for $integrity, puts below the level
// that they gave.
{{sweeps/_this}}
MATCH (sweep)<-[:REACHED_BY]-(authority)<-[:AGAINST]-(verification:Verification {result: 'confirmed'})
WHERE any(level IN [authority.integrity, $integrity]
    WHERE {{rules/_integrity_rank}}[level] < {{rules/_integrity_rank}}[verification.integrity])
  AND NOT EXISTS { (verification)-[:SELECTED_BY]->(:Sweep {kind: 'revoke'}) }
RETURN collect(verification.verification_id) AS verification_ids
