// Neo4j's limits on the memory of transactions, as far as this user may see them. 0 is no limit.
SHOW SETTINGS 'db.memory.transaction.max', 'dbms.memory.transaction.total.max' YIELD value
