"""A library of a user's own signs. docs/own-signs.md describes it.

`folder` reads and writes one on disk. A `contents.Library` is what it holds, which a request carries in place of any
file's name. `pipeline/library_signs/` signs with it.
"""
