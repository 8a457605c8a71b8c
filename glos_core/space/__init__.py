"""Signing in space: places, agreeing verbs, inflection and the waiting weak hand, applied to what the networks made."""
