"""`serve` runs one of these services, and `up` runs them all."""

from typing import Literal, get_args

ServiceName = Literal["ingest", "snapshot-state", "predictor", "evaluator", "gateway"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)
