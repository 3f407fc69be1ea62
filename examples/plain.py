"""A letter, its summary, and what each of four recipients may see of it."""

from pathlib import Path
from tempfile import mkdtemp

import provstore

POLICY = """
[sinks.judge]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "redacted"

[sinks.trace]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "metadata"

[sinks.memory]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "ASSERTED"
payload = "full"

[sinks.analytics]
purposes = ["support"]
maximum_sensitivity = "INTERNAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
"""

policy = Path(mkdtemp(), "policy.toml")
policy.write_text(POLICY)
client = provstore.local(policy)


@client.step
def summarise(text):
    return text.split(". ")[0]


with client.scope(subject="customer-1042", purpose="support", retention_days=90) as scope:
    letter = scope.admit()
    summary = summarise("I, ada@example.com, was charged twice. Please put it right.")

    for sink in ("judge", "trace", "memory", "analytics"):
        view = scope.project(scope.last, summary, sink)
        print(f"{sink:10} {view.decision:15} {view.content if view else view.explanation}")

for child in client.descendants(letter).envelopes:
    print(f"{child.transform} made a {child.sensitivity}, {child.integrity} descendant")
