"""Replays: what may be shown of a round, what to say about it, and the films that are made of it."""
