// Objects made from $object_id.
MATCH (:Envelope {tenant: $tenant, object_id: $object_id})<-[:WAS_DERIVED_FROM]-(envelope)
{{reports/search/_narrowed}}
