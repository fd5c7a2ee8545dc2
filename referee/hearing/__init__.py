"""Sound in; calls out."""
