"""Finished video.

`saving.py` gathers a shot: the animated character as a GLB, with its captions. A child process, `worker.py`, then
frames it, draws it, lays it over any footage and encodes it. Only that process loads OpenGL and FFmpeg.
"""
