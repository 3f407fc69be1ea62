// Objects supplied or made by an agent whose name starts with $agent.
MATCH (maker:Agent {tenant: $tenant})<-[:WAS_ATTRIBUTED_TO]-(envelope:Envelope)
USING INDEX maker:Agent(tenant, name)
WHERE maker.name STARTS WITH $agent
{{reports/search/_narrowed}}
