"""How each engine writes: `Writer` is the interface, and `Driver.writer()` gives an engine's own."""

from insitu.dialects.writing.writer import Outputs, Place, Writer

__all__ = ["Outputs", "Place", "Writer"]
