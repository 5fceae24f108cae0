"""Searching the web and reading its pages."""

from tools.web.gathering import Web

__all__ = ["Web"]
