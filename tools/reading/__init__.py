"""Files and web pages as documents: numbered passages of plain text, in the source's own words."""

from tools.reading.files import READER_VERSION, make_stamp, read_bytes, read_file

__all__ = ["READER_VERSION", "make_stamp", "read_bytes", "read_file"]
