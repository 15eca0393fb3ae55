"""Writes someone else's probabilities to the outside-forecasts topic."""

from collections.abc import Iterable

import msgspec

from hoopcast.messages.outside import OutsideForecast, read_outside_forecast
from hoopcast.settings import Settings
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import OUTSIDE_FORECASTS


def publish_forecasts(forecasts: Iterable[OutsideForecast], settings: Settings | None = None) -> None:
    """Send each forecast as it comes, so that a generator can relay a source for as long as it runs.

    One that does not fit the schema raises `HoopcastError`, and is not sent.
    """
    encode = msgspec.json.Encoder(enc_hook=float).encode  # The hook takes NumPy's numbers.
    with Producer(settings or Settings.from_environment()) as producer:
        for forecast in forecasts:
            key, value = str(forecast.game_id).encode(), encode(forecast)
            read_outside_forecast(key, value, timestamp=0, offset=0)
            producer.send(OUTSIDE_FORECASTS, key, value)
            producer.flush()
