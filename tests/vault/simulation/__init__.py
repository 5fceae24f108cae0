"""Weeks of use by one person on two machines, at random, with the wiki's promises checked after every step."""
