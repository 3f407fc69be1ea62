"""How long each regulation allows for an answer, before any extension."""

import re
import unicodedata

from dateutil.relativedelta import relativedelta

_ALLOWED = {
    "GDPR|DSGVO|RGPD": relativedelta(months=1),
    "CCPA|CPRA": relativedelta(days=45),
}


def time_allowed(regulation: str) -> relativedelta | None:
    """`UK GDPR` and `gdpr art. 17` are GDPR. Of two regulations, the shorter time holds."""
    name = unicodedata.normalize("NFKC", regulation).upper().replace(".", "")
    return next((time for names, time in _ALLOWED.items() if re.search(names, name)), None)
