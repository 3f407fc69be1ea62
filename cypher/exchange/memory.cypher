// The memory that Neo4j allows all transactions together; no row if this user may not see it.
SHOW SETTINGS 'dbms.memory.transaction.total.max' YIELD value
