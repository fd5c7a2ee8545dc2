"""How the camera has moved since the table was marked, from small grey pictures.

Landmarks are corners in a reference picture, which always has the table where it was marked. A landmark keeps its
first look for as long as it is found again, so that small errors do not add up over an evening.
"""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.media.frames import Image, Mask
from referee.table.geometry import Homography, Points, project

# Lengths are in pixels of the small picture, in which a small card is about 7 wide.
PATCH_PX = 11  # the square round a landmark that is looked for
PERSPECTIVE_GAIN_PX = 0.1  # a smaller gain comes from fitting the landmarks' own errors
AGREES_PX = 0.5  # landmarks that end up further than this from where one movement would put them moved by themselves
STAYED_PX = 0.35  # a camera at rest is not followed by less, so that its picture does not tremble
AT_REST_AFTER_S = 5.0
RENEW_EVERY_S = 1.0
FAINTEST_CORNER = 0.0004  # by `cv2.cornerMinEigenVal`: above a dim webcam's noise, below the grain of wood
WORST_MATCH_LEVELS = 12  # the mean difference between a landmark's patch and the place where it is found
MOST_LANDMARKS, ENOUGH_ON_TABLE = 100, 40  # the room shifts less than the table below a swinging lamp, so it is a spare

# Landmarks are counted by the cells that hold any, so that one hand or a few cards cannot outvote the table.
CELL_PX = 24
FEWEST_CELLS = 14  # a picture with fewer shows nothing by which to notice a move
AGREEING_SHARE = 0.25  # players and cards move, so most landmarks may
FEWEST_MATCHES = 24  # to recognise the scene after a jump

PLAIN_SCENE_WAIT_S = 2.0  # for landmarks to come back, when little else has changed
SAME_LEVELS, SAME_SHARE = 16, 0.6  # of 255, and of the table: what counts as little, when an arm may be over it
EXPOSURE_SWING = (0.7, 1.4)  # how far a camera dims or brightens its picture by itself as an arm comes in

Landmarks = NDArray[np.float32]
"""(n, 2) of x, y."""
_TRACKED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


class CameraMotion:
    def __init__(self, grey: Image, outline: Points) -> None:
        """`grey` is the first picture, and `outline` the table's edge in it."""
        self.move: Homography = np.eye(3)
        """From where things were in the first picture to where they are now."""
        self._size_wh = (grey.shape[1], grey.shape[0])
        self._outline = outline.clip(0, self._size_wh)
        table = cv2.fillPoly(np.zeros_like(grey), [outline.round().astype(np.int32)], (255,))
        self._on_table = cv2.dilate(table, np.ones((PATCH_PX, PATCH_PX), np.uint8))
        self._reference, self._grey = _texture(grey), grey
        self._landmarks: Landmarks = np.zeros((0, 2), np.float32)
        self._proven = self._landmarks  # those that had stayed in place at the last renewal
        self._renewed_at = self._moved_at = -math.inf
        self._last_stop = self.move

    def is_at_rest(self, t: float) -> bool:
        return t - self._moved_at > AT_REST_AFTER_S

    def follow(self, t: float, grey: Image) -> bool:
        """Bring `move` up to date. False if the scene cannot be found in `grey`."""
        texture = _texture(grey)
        can_be_lost = _cells(self._proven) >= FEWEST_CELLS
        landmarks = self._proven if can_be_lost else self._landmarks
        move = self._find(landmarks, texture, self.move, at_rest=self.is_at_rest(t))
        if move is None and _cells(landmarks) >= FEWEST_CELLS:
            guess = _recognise(self._reference, texture)
            move = None if guess is None else self._find(landmarks, texture, guess, at_rest=False)
        if move is None and can_be_lost:
            # The table may have been laid afresh while the light was off, in a room that has stayed where it was.
            in_room = self._with_more(landmarks[:0], self._on_table == 0)
            move = self._find(in_room, texture, self.move, at_rest=True)
        if move is None and can_be_lost:
            # On a plain cloth the only landmarks may have been cards and hands, which can all go at once.
            gain = np.clip((np.median(self._grey) + 1) / (np.median(grey) + 1), *EXPOSURE_SWING)
            relit = cv2.convertScaleAbs(grey, alpha=float(gain))
            same = self._put_back(np.asarray(cv2.absdiff(relit, self._grey)), self.move) < SAME_LEVELS
            if same[self._on_table > 0].mean() < SAME_SHARE:
                return False
            if t < self._renewed_at + RENEW_EVERY_S + PLAIN_SCENE_WAIT_S:
                return True
        if move is not None:
            self.move = move
        if self._apart_px(self.move, self._last_stop) > STAYED_PX:
            self._moved_at, self._last_stop = t, self.move
        if t >= self._renewed_at + RENEW_EVERY_S:
            self._renew(texture)
            self._renewed_at, self._grey = t, grey
        return True

    def _find(self, landmarks: Landmarks, texture: Image, guess: Homography, at_rest: bool) -> Homography | None:
        """The movement that `landmarks` agree on, which is near `guess`."""
        cells = _cells(landmarks)
        if cells < FEWEST_CELLS:
            return None
        before, after = self._track(landmarks, self._put_back(texture, guess))
        _, agreeing = _similarity(before, after, AGREES_PX)
        stayed = np.linalg.norm(after - before, axis=1) < STAYED_PX
        # The camera stayed, unless far more of the scene made some other move together.
        if at_rest and _cells(before[stayed]) >= _cells(before[agreeing]) / 2:
            return guess if _cells(before[stayed]) >= min(AGREEING_SHARE * cells, FEWEST_CELLS / 2) else None
        if _cells(before[agreeing]) < max(AGREEING_SHARE * cells, FEWEST_CELLS / 2):
            return None
        return _refined(before[agreeing], project(guess, after[agreeing]))

    def _track(self, landmarks: Landmarks, texture: Image) -> tuple[Landmarks, Landmarks]:
        """Those of `landmarks` that are found in `texture`, and where."""
        if not len(landmarks):
            return landmarks, landmarks
        after, tracked, error = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
            self._reference, texture, landmarks, None, winSize=(PATCH_PX, PATCH_PX), maxLevel=2, criteria=_TRACKED
        )
        matched = ((tracked > 0) & (error < WORST_MATCH_LEVELS)).ravel()
        return landmarks[matched], after[matched]

    def _renew(self, texture: Image) -> None:
        """Take the scene as it is now for the reference, except round the landmarks that are still in place."""
        shown, texture = (self._put_back(picture, self.move) for picture in (np.full_like(texture, 255), texture))
        before, after = self._track(self._landmarks, texture)
        self._proven = kept = before[np.linalg.norm(after - before, axis=1) < STAYED_PX]
        near_kept = np.zeros_like(texture)
        near_kept[tuple(kept.astype(int).T[::-1])] = 255
        near_kept = np.asarray(cv2.dilate(near_kept, np.ones((PATCH_PX + 2,) * 2, np.uint8)))
        self._reference = np.where(near_kept, self._reference, texture)
        free = cv2.erode(shown, np.ones((PATCH_PX,) * 2, np.uint8), borderValue=(0,)) == 255
        free &= near_kept == 0
        self._landmarks = self._with_more(kept, free & (self._on_table > 0))
        if len(self._landmarks) < ENOUGH_ON_TABLE:
            self._landmarks = self._with_more(self._landmarks, free & (self._on_table == 0))

    def _with_more(self, landmarks: Landmarks, within: Mask) -> Landmarks:
        corners, strengths = cv2.goodFeaturesToTrackWithQuality(
            self._reference, MOST_LANDMARKS, 0.001, PATCH_PX, within.view(np.uint8), blockSize=5
        )
        if corners is None:
            return landmarks
        more: Landmarks = np.concatenate([landmarks, corners[strengths.ravel() > FAINTEST_CORNER, 0]])
        return more[:MOST_LANDMARKS]

    def _put_back(self, texture: Image, move: Homography) -> Image:
        if np.array_equal(move, np.eye(3)):
            return texture
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(texture, move, self._size_wh, flags=flags, borderValue=(128,)), np.uint8)

    def _apart_px(self, move: Homography, other: Homography) -> float:
        """How far apart two movements leave the table's edge."""
        return float(np.linalg.norm(project(move, self._outline) - project(other, self._outline), axis=1).mean())


def _texture(grey: Image) -> Image:
    """The picture with the light divided out."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    return np.asarray(cv2.divide(cv2.add(smooth, 4), cv2.add(cv2.blur(grey, (21, 21)), 4), scale=128), np.uint8)  # type: ignore[call-overload]


def _cells(points: Landmarks) -> int:
    return len({(x, y) for x, y in (points // CELL_PX).tolist()})


def _refined(before: Landmarks, after: Points) -> Homography:
    """A plain shift, turn and zoom, unless the landmarks clearly show a change of perspective too."""
    plain, _ = _similarity(before, after.astype(np.float32), within_px=CELL_PX)
    if (found := cv2.findHomography(before, after)[0]) is None:
        return plain
    tilted = np.asarray(found, np.float64)
    plain_px, tilted_px = (np.linalg.norm(project(fit, before) - after, axis=1).mean() for fit in (plain, tilted))
    return tilted if tilted_px < plain_px - PERSPECTIVE_GAIN_PX else plain


def _similarity(before: Landmarks, after: Landmarks, within_px: float) -> tuple[Homography, Mask]:
    """The shift, turn and zoom that most points agree on, and which those are."""
    if len(before) > 2:
        move, agreeing = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=within_px, maxIters=200)
        if move is not None:
            return np.vstack([move, (0, 0, 1)]), agreeing.ravel() > 0
    return np.eye(3), np.zeros(len(before), bool)


def _recognise(before: Image, after: Image) -> Homography | None:
    """Roughly how the whole scene shifted and turned, however far."""
    finder = cv2.ORB.create(800, edgeThreshold=15, patchSize=15, fastThreshold=6)
    everywhere = np.full_like(before, 255)
    (old, old_looks), (new, new_looks) = (finder.detectAndCompute(image, everywhere) for image in (before, after))
    if min(len(old), len(new)) < FEWEST_MATCHES:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(old_looks, new_looks)
    points = np.array([(old[match.queryIdx].pt, new[match.trainIdx].pt) for match in matches], np.float32)
    move, agreeing = _similarity(points[:, 0].copy(), points[:, 1].copy(), within_px=2.5)
    return move if agreeing.sum() >= FEWEST_MATCHES else None
