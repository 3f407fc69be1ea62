// How many envelopes the audit has to check.
MATCH (envelope:Envelope) RETURN count(envelope) AS count
