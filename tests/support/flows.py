"""Deploys and runs flows that a test writes out as text."""

from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.workspace.flows.deploys import deploy_flows


def deploy(ws, text, env="default", folder="/"):
    (done,) = deploy_flows(ws, [parse_flow(text, "flow.toml", str(folder))], env)
    return done


def flow_of_steps(*steps, head=""):
    """The text of a flow named `f`; each step is the lines of one `[[steps]]` table."""
    return f'name = "f"\n{head}\n' + "".join(f"[[steps]]\n{step}\n" for step in steps)


def run_steps(bench, *steps, head="", **typed):
    """Runs them as the schedule `job`, until the run ends or waits."""
    deploy(bench.ws, flow_of_steps(*steps, head=head))
    bench.add(flow="f", now=True, **typed)
    bench.settle()
    return bench.runs()[-1]
