"""What each form for a sweep says and asks."""

from dataclasses import dataclass, replace

from provstore.model.labels import Integrity, Sensitivity
from provstore.server.console.fields import Field, as_options
from provstore.server.console.selecting import EXACT, OBJECTS, ONE_PERSON, PERSON, READABLE

REFERENCE = Field("reference", "Request", hint="Its reference. A new one opens a request.")
PAPERWORK = [
    Field("regulation", "Regulation", hint="Such as GDPR or CCPA."),
    Field("received_on", "Received on", "date"),
    Field("deadline", "Deadline", "date", "Only if it is not the regulation's."),
]
REASON = Field("reason", "Reason", hint=READABLE)

_PERSON = [PERSON, EXACT, ONE_PERSON]
_OR_OBJECTS = replace(OBJECTS, hint="In place of a person: their ids, one to a line.")
_OBJECTS = replace(OBJECTS, required=True)
_PART = "Erase only part of the person's data"
_IN_PLACE = {
    "true": "We corrected them where they lie: keep them",
    "false": "They still hold the wrong data: delete them",
}


@dataclass(frozen=True)
class Work:
    kind: str
    title: str
    button: str
    intro: str
    fields: list[Field]


WORK = {
    "erase": Work(
        "erase",
        "Erase",
        "Erase now",
        "This erases a person's data, or some objects, with all that was made from them, and has "
        "every copy deleted.",
        [
            *_PERSON,
            _OR_OBJECTS,
            Field("purposes", "Purposes", "names", "What has no other purpose.", under=_PART),
            Field("created_after", "Made after", "time", under=_PART),
            Field("created_before", "Made before", "time", under=_PART),
        ],
    ),
    "restrict": Work(
        "restrict",
        "Restrict",
        "Restrict now",
        "The data is kept, but nothing may use it until you lift the restriction.",
        [*_PERSON, _OR_OBJECTS],
    ),
    "withdraw": Work(
        "withdraw",
        "Stop a purpose",
        "Stop the purpose now",
        "For an objection or a withdrawal of consent. The person's data, later data included, can "
        "no longer be used for these purposes. Copies that have no other purpose are deleted.",
        [
            replace(PERSON, required=True),
            EXACT,
            ONE_PERSON,
            Field("purposes", "Purposes", "names", "With commas between them; * is all.", True),
        ],
    ),
    "correct": Work(
        "revoke",
        "Correct",
        "Correct now",
        "Have the right data recorded as a new object first. This takes the wrong object out of "
        "use with all that was made from it, and lists what should be made again.",
        [
            replace(_OBJECTS, label="Wrong objects"),
            Field("replacement_id", "Right object", hint="Its id.", required=True),
            Field("in_place", "Copies of the wrong objects", "choice", options=_IN_PLACE),
        ],
    ),
    "revoke": Work(
        "revoke",
        "Revoke",
        "Revoke now",
        "For data that cannot be trusted. It goes out of use with all that was made from it, and "
        "the copies are deleted. Name one of these.",
        [
            OBJECTS,
            Field("run_id", "Run", hint="Everything that this run made."),
            Field("agent", "Agent", hint="Everything that they supplied, made or verified."),
            Field("verification_id", "Verification", hint="Everything that rests on it."),
        ],
    ),
    "supersede": Work(
        "supersede",
        "Mark as out of date",
        "Mark as out of date now",
        "The objects and all that was made from them become stale. Sinks that take only current "
        "data lose their copies.",
        [_OBJECTS],
    ),
    "reclassify": Work(
        "reclassify",
        "Tighten labels",
        "Tighten now",
        "The objects and all that was made from them get the labels that you fill in. Copies that "
        "those labels forbid are deleted.",
        [
            _OBJECTS,
            Field("labels.sensitivity", "Sensitivity", "choice", options=as_options(Sensitivity)),
            Field("labels.integrity", "Integrity", "choice", options=as_options(Integrity)),
            Field("labels.purposes", "Purposes", "names", "Only these stay allowed."),
            Field("labels.allowed_sinks", "Sinks", "names", "Only these stay allowed."),
            Field("labels.retention_days", "Days to keep", "number"),
            Field("labels.subject_ids", "Also about", "people", "People's ids, one to a line."),
            Field("labels.mentioned_ids", "Also mentions", "people", "The same."),
        ],
    ),
}
