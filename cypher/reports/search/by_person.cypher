// Objects that concern one of $subject_ids.
{{reports/_subject_envelopes}}
{{reports/search/_narrowed}}
