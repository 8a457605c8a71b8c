"""The user's own signs: which libraries are in use, and taking a sign from what a character plays."""
