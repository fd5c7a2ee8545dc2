"""Pictures of ordinary playing cards, real and invented, for the scenes that models learn from."""
