"""The example package, from `pip install` to the live default, by the commands of its guide."""

import math
import re
import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path

from hoopcast.history import games, model_versions
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import EVALUATIONS, PROBABILITIES
from hoopcast_ingest.replay.planning import plan_demo
from hoopcast_ingest.replay.sending import send
from tests.support.pipeline import PROCESSORS, decoded
from tests.support.plugins import packages, walk, write_package  # noqa: F401
from tests.support.processes import eventually, serving
from tests.support.samples import joined, simulated_season

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/guides/adding-a-model.md").read_text()


def test_the_example_becomes_the_live_default_beside_a_slow_challenger(
    request, kafka, settings, database, run
):
    seasons = ("2022-23", "2023-24", "2024-25", "2025-26")
    games.store(database, joined(*(simulated_season(name, 60) for name in seasons)))
    install, *commands = map(shlex.split, re.search(r"```sh\n(.*?)\n```", GUIDE, re.DOTALL)[1].splitlines())
    # Its libraries are in the dev group, so nothing is fetched.
    alone = [
        "--target",
        request.getfixturevalue("packages"),
        "--no-deps",
        "--no-build-isolation",
        "--offline",
    ]
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, *install, "--python", sys.executable, *alone], cwd=ROOT, check=True)
    write_package(request.getfixturevalue("packages"), "broken", {"broken": "no_such_module:Model"})

    for program, *arguments in commands:
        assert program == "hoopcast"
        print(printed := run(*arguments))
    (boosted,) = re.findall(r"Default: (boosted:\w+)", printed)
    model_versions.promote(database, slow := walk("sleeps", 1.0), "challenger")

    def scored():
        return [[each.model for each in evaluation.scores] for evaluation in decoded(settings, EVALUATIONS)]

    with serving(settings, *PROCESSORS):
        with Producer(settings) as producer:
            send(plan_demo(settings, games=1, speed=math.inf), producer, threading.Event())
        eventually(lambda: any(slow.ref in models for models in scored()) or time.sleep(0.2), 180)
    assert [(models[0], slow.ref in models) for models in scored()] == [(boosted, False), (boosted, True)]
    updates = decoded(settings, PROBABILITIES)
    assert {(update.model, slow.ref in update.other_models) for update in updates} == {(boosted, False)}
    assert updates[-1].status == "final"
