// The sweep's members that a hold keeps: each one's node, and its id.
{{sweeps/_this}}
WITH sweep, true AS holds_matter
{{sweeps/_held_members}}
RETURN [member IN held_members | [elementId(member), member.object_id]] AS members
