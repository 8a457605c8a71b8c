"""Signing over a character's own animation.

The take stays the active action, and plays only within its own frames. The user's animation plays beneath it, in the
NLA (`tracks`), and goes on where it loops (`loops`). Blender cannot fade an active action in and out, so the take's
keys are blended with what lies beneath (`blending`).
"""
