"""Writing a rig's animation to a file.

To add a file format, list a function that writes it in `export.WRITERS`, and its extension in
`glos_core.export.delivery.FORMAT_TITLES`. The panel and the command line then offer it.
"""
