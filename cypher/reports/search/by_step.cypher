// Objects made by a step whose name starts with $step.
MATCH (activity:Activity {tenant: $tenant})<-[:WAS_GENERATED_BY]-(envelope)
USING INDEX activity:Activity(tenant, transform)
WHERE activity.transform STARTS WITH $step
{{reports/search/_narrowed}}
