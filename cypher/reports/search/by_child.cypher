// Objects from which $object_id was made.
MATCH (:Envelope {tenant: $tenant, object_id: $object_id})-[:WAS_DERIVED_FROM]->(envelope)
{{reports/search/_narrowed}}
