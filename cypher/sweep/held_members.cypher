// Expression: the members of `sweep` that a hold covers.
[covered IN {{hold/covered}} WHERE sweep IN [(covered)-[:REACHED_BY]->(other) | other]]
