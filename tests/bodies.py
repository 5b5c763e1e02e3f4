"""Requests that several of the service's tests send."""

from prometheus_client.parser import text_string_to_metric_families

QUICK_MODEL = "dcn-minilm"
"""For tests in which the model is beside the point."""
BEES = {"question": "Where does Nuria keep bees?", "context": "Nuria keeps bees in Tartu."}
CLOCKS = {"question": "Where does Ivo repair clocks?", "context": "Ivo repairs clocks in Ghent."}
OFF_TOPIC = {"question": "Who wrote Hamlet?", "context": "Figs ripen in August."}
JSON = {"Content-Type": "application/json"}


def filler(characters):
    """Dull text in which no window repeats another."""
    sentences = (f"Crate {n} was stacked beside the wall. " for n in range(characters // 30))
    return "".join(sentences)[:characters]


def metric(client, name, **labels):
    """The sum of the samples that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )
