"""A language model as an optional translator. docs/translator.md describes it."""
