// Who has asked which saved or ad-hoc queries?
//
// Ad-hoc text is kept without its strings, comments and long numbers, and parameters only where
// they are subjects, as pseudonyms.
//
// $since (time, optional): The earliest query to show.
MATCH (asked:Query {tenant: $tenant})
WHERE asked.asked_at >= datetime(coalesce($since, '1970-01-01'))
RETURN asked.asked_at AS asked_at, asked.asked_by AS asked_by, coalesce(asked.name, asked.text) AS query,
  asked.subject_ids AS subject_ids, asked.revealed AS revealed, asked.outcome AS outcome, asked.rows AS rows
ORDER BY asked_at DESC
