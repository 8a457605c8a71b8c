"""Training the reader of English. docs/english.md has the recipe."""
