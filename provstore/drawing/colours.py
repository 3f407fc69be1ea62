"""The ink and ground for each word of a label or state. The word is always shown as well."""

GREY = ("#44505e", "#e9edf1")
_BLUE = ("#17508f", "#e0edfb")
_GREEN = ("#186337", "#dff3e5")
_AMBER = ("#7d4c00", "#fdefcf")
_RED = ("#a02128", "#fde4e4")
_VIOLET = ("#5d36a0", "#eee7fb")

_WORDS = {
    GREY: "PUBLIC ERASED inconclusive never_found lifted closed refused released",
    _BLUE: "INTERNAL ASSERTED ALLOW_METADATA planned held stored open",
    _GREEN: "VERIFIED ACTIVE ALLOW confirmed complete verified_absent attested answered",
    _AMBER: "UNTRUSTED RESTRICTED_USE QUARANTINE STALE pending clearing fencing lifting",
    _RED: "RESTRICTED REVOKED DENY refuted failed unaccounted missing no_match",
    _VIOLET: "PERSONAL",
}
COLOURS = {word: colours for colours, words in _WORDS.items() for word in words.split()}
