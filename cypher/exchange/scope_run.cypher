// What the steps of $run_id in $tenant used and made.
MATCH (:Activity {tenant: $tenant, run_id: $run_id})-[:USED|WAS_GENERATED_BY]-(envelope:Envelope)
RETURN collect(DISTINCT envelope.object_id) AS ids
