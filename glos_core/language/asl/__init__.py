"""English to ASL glosses, by rules. docs/glossing.md states them, and the word tables are in data/."""
