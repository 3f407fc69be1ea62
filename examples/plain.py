"""A letter, its summary, and what each of four recipients may see of it."""

import provstore

client = provstore.local("examples/policy.toml")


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
