"""The event log and the data folder."""
