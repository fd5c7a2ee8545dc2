"""Training the models that read ordinary playing cards."""
