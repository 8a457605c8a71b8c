"""Signing with a library. No network knows its signs, so each is signed in three steps.

1. The networks sign a stand-in, which is the model's sign that starts and ends most like it (`vocabulary`).
2. The stored motion takes the stand-in's frames, and the generated transitions are bent to meet it (`playing`).
3. It is aimed, inflected and timed as any sign is (`pace`). What smoothing and sway then did to it is undone.
"""
