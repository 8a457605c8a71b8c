"""Characters: opening their files, telling which bone is which, and turning a Motion into their keys' values.

To add a kind of rig:
- If it only has other words in its bones' names, add them to `data/bone_words.toml`.
- If its bones have fixed names, write a function that returns them, and list it in `recognition.RECOGNISERS`.
  `rigify.py` is an example.
- If its face has other shapes than ARKit's, add them to `data/face_shapes.toml`.

To open another format of character file, list a function in `opening.OPENERS`, and its extension in
`glos_core.export.delivery.RIG_FORMATS`.
"""
