"""Reading English: parts of speech, the dependency tree and word senses. Nothing here knows a signed language."""
