// Objects made in a run whose id starts with $run.
MATCH (activity:Activity {tenant: $tenant})<-[:WAS_GENERATED_BY]-(envelope)
USING INDEX activity:Activity(tenant, run_id)
WHERE activity.run_id STARTS WITH $run
{{reports/search/_narrowed}}
