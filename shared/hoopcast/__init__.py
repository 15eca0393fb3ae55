"""Live NBA win probabilities. `__init__.pyi` lists the public names, and each is imported when first used."""

import lazy_loader

_find, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version  # It is slow to import.

        return version("hoopcast")
    return _find(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
