"""Reading notes on one document."""

from graphs.analysts.reading.analyst import ReadingAnalyst

__all__ = ["ReadingAnalyst"]
