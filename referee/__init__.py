"""A webcam referee for the card game Lights On.

The supported Python surface is `referee.game`. Everything else is reached through the `referee` command.
"""

import os

# Native libraries read these as they load, so they are set before anything can import one.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Idle BLAS threads spin, which on two cores starves the models.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
