// Makes $tenant's imports run one at a time, so that two cannot close a cycle between them.
MERGE (tenant:Tenant {name: $tenant})
SET tenant._lock = true REMOVE tenant._lock
