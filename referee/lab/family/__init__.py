"""A simulated family that plays whole games, and the imperfect camera and microphone that the judge knows them by.

What truly happens is in `table`, `people`, `dealing`, `playing`, `asides`, `calling` and `showing`. What is perceived
is in `camera`, `optics`, `naming` and `microphone`. `recording` joins the two, `trial` puts the judge in front of a
recording, and `scoring` marks it. The family knows nothing of the judge but the hints that it sees on the TV.
"""
