"""What a loop costs at rest. CPU time and memory are a process's own, so all rest side by side."""

import time
from collections.abc import Iterator

import psutil

from benchmarks.answering import filled
from benchmarks.firing import MAKERS, OURS, Field, all_running, lateness_seconds
from benchmarks.harness import measuring as m
from benchmarks.harness.measuring import STORED, Row, Session
from benchmarks.harness.product import Product

WAITING_FLOW = 'name = "patient"\n[[steps]]\nwait_for = "300d"\n[[steps]]\nrun = "true"\n'


def with_waits(session: Session) -> Product:
    product = filled(session)
    flow = product.home / "flow.toml"
    flow.write_text(WAITING_FLOW)
    product.run("flow", "deploy", str(flow))
    product.run("add", "patient", "--now", "--flow", "patient")
    product.run("tick")
    product.await_runs("waiting", 1)
    product.multiply_run(99_999, for_each_schedule=False)
    return product


def idle(session: Session) -> Iterator[Row]:
    grown = {
        "ten times the store": filled(session, 10 * STORED),
        "100,000 waiting runs": with_waits(session),
    }
    contenders = Field(session).contenders | grown
    with all_running(contenders):
        # Having run jobs, each has all its threads and has loaded all that it needs.
        lateness_seconds(session, contenders)
        time.sleep(5)
        pids = {name: contender.pid for name, contender in contenders.items()}
        cpu = m.medians([m.idle_cpu(pids) for _ in range(session.rounds)])
        memory = {name: m.memory(m.family(pid)) for name, pid in pids.items()}
        for name in grown:
            if len(psutil.Process(pids[name]).children(recursive=True)) != 1:
                raise RuntimeError(f"with {name}, the loop has more processes than its keeper")
    figures = m.listed({name: cpu[name] for name in MAKERS}, "ms", 1000, 0)
    yield Row("idle CPU a minute, over default huey's", figures, cpu[OURS] / cpu["huey"], 0.2)
    figures = m.listed({name: memory[name] for name in MAKERS}, "MiB")
    yield Row("memory, over APScheduler's", figures, memory[OURS] / memory["APScheduler"], 1.2)
    for name in grown:
        yield Row(f"{name}: idle CPU", f"{cpu[name] * 1000:.0f} ms", cpu[name] / cpu[OURS], 1.5)
        yield Row(f"{name}: memory", f"{memory[name]:.1f} MiB", memory[name] / memory[OURS], 1.5)
