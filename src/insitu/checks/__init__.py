"""The catalogue. Every module here is imported, so a new check needs no registering."""

import pkgutil
from importlib import import_module

from insitu.checks.build import make_check

__all__ = ["make_check"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
