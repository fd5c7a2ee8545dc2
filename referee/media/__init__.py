"""Cameras, files, the microphone and clips."""
