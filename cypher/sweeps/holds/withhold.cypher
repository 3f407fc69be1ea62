// The open copies of the held envelopes $nodes wait.
// A worker's claim checks again, so this only keeps what sweeps report up to date.
UNWIND $nodes AS node
MATCH (envelope:Envelope) WHERE elementId(envelope) = node
WITH collect(envelope) AS held
{{sweeps/holds/_withhold}}
