"""Encodes a fitted model as MessagePack: its fields, or its library's own format, and never a pickle."""

import io
from functools import cached_property
from typing import Any, NoReturn

import msgspec
import numpy as np

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import Model, PriorColumns
from hoopcast.models.registry import model_class

_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


class LazyModel:
    """This stored model imports its package only when it is first asked for a probability."""

    def __init__(self, name: str, content: bytes) -> None:
        self._name, self._content = name, content

    @cached_property
    def loaded(self) -> Model:
        return decode_model(self._name, self._content)

    @classmethod
    def fit(cls, seasons: object) -> NoReturn:
        raise TypeError("a stored model is already fitted")

    def p_home(self, snapshots: Snapshots, priors: PriorColumns) -> Floats:
        return self.loaded.p_home(snapshots, priors)


def encode_model(name: str, model: Model) -> bytes:
    """Give the model as data, or raise an error that says how to make it storable."""
    try:
        return encode_data(_no_pickle(model.to_bytes()) if hasattr(model, "to_bytes") else model)
    except Exception as error:  # A package's own code may raise anything.
        raise HoopcastError(
            f"{name} cannot be stored ({error}): give it `to_bytes` and `from_bytes` methods that use its "
            "library's own format, or keep only numbers, text and arrays in a dataclass. "
            "`hoopcast backtest --train` can score it as it is"
        ) from error


def decode_model(name: str, content: bytes) -> Model:
    """Rebuild a model. Its class is the one installed under `name`, never one that the content names."""
    kind = model_class(name)
    try:
        if not hasattr(kind, "from_bytes"):
            return msgspec.msgpack.decode(content, type=kind, dec_hook=decode_array)
        model: Model = kind.from_bytes(_no_pickle(msgspec.msgpack.decode(content, type=bytes)))
    except Exception as error:
        raise unreadable(error) from error
    return model


def unreadable(cause: object) -> HoopcastError:
    reason = str(cause).partition("\n")[0]
    return HoopcastError(f"not a model that this hoopcast can read ({reason}): train it again")


def _no_pickle(data: bytes | bytearray) -> bytes:
    if not isinstance(data, bytes | bytearray):
        raise TypeError(f"`to_bytes` gave a {type(data).__name__}")
    if data.startswith(_PICKLE_STARTS):
        raise ValueError("it is a pickle, which could run any code when it is read")
    return bytes(data)


def _from_array(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise TypeError(f"a {type(value).__name__} is not plain data")
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def decode_array(_: type, data: bytes) -> Any:
    return np.load(io.BytesIO(data), allow_pickle=False)


encode_data = msgspec.msgpack.Encoder(enc_hook=_from_array).encode
