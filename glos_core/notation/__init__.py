"""Signs written down, and the player that turns them into motion. docs/notation.md describes the notation."""
