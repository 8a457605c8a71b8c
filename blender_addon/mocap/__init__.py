"""Reading motion capture: an animation on any rig becomes the built-in signer's Motion. `take.read_take` does it."""
