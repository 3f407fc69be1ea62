// Gives a row if $tenant has an active hold.
MATCH (:Hold {tenant: $tenant, active: true})
RETURN true AS found LIMIT 1
