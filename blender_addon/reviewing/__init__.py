"""Watching signs before they are keyed, and sending a take to a reviewer."""
