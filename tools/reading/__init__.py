"""Files and web pages as documents: numbered passages of plain text, in the source's own words."""

from tools.reading.files import READER_VERSION, read_bytes, read_file, stamp_of

__all__ = ["READER_VERSION", "read_bytes", "read_file", "stamp_of"]
