// Expression: `row` and its `siblings`, which have only what they do not share with it.
([row] + coalesce(row.siblings, []))
