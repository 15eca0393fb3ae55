"""The services that `serve` runs one of, and `up` all of."""

from typing import Literal, get_args

ServiceName = Literal["ingest", "snapshot-state", "predictor", "evaluator", "gateway"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)
