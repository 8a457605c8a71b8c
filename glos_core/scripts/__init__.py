"""The one reader of scripts: from a user's text, in any of its formats, to the sentences that are to be signed.

`reading.read_script` is the way in. To read another format, write its reader in formats/ and list it in
formats/registry.py.
"""
