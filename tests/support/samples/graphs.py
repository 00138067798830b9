"""A flow that has a little of all that a graph can, for the commands and the app to show."""

from tests.support.flows import deploy

NOTIFY = """
name = "notify"
steps = [{ name = "post", run = "echo posted" }]
"""
ETL = """
name = "etl"

[[steps]]
name = "orders"
run = "echo 120 orders"

[[steps]]
name = "regions"
needs = []
for_each = ["eu", "us", "asia"]
continue_on_error = true
run = 'echo "pulled $DATA_item"; test "$DATA_item" != us'

[[steps]]
name = "sign-off"
needs = ["orders", "regions"]
approve = "Load tonight's figures?"
fields = { tables = { type = "list", required = true } }

[[steps]]
name = "load"
run = ["echo", "loading {tables}"]

[[steps]]
name = "tell"
flow = "notify"

[[steps]]
name = "tidy"
when = "always"
run = "echo tidied"
"""


def asking_etl(bench):
    """A run of the schedule `job` that has come as far as its question."""
    deploy(bench.ws, NOTIFY)
    deploy(bench.ws, ETL)
    bench.add(flow="etl", now=True)
    bench.settle()
    return bench.runs()[-1]
