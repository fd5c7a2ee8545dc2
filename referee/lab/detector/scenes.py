"""Whole training scenes: a table, cards as families lay them, clutter, arms and light."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from referee.lab.detector import art, layouts, light, paint, props, surfaces
from referee.lab.detector.art import Dealer, Face
from referee.lab.detector.canvas import Canvas, IndexLabel, Label
from referee.lab.detector.paint import Rng, pick
from referee.lab.detector.photos import Photo, read_photos
from referee.lab.packs.dealing import Packs
from referee.media.decode.pictures import pictures_in, read_picture
from referee.media.frames import Image
from referee.table.geometry import Points

_ARRANGEMENTS = [
    *[layouts.single] * 9,
    *[layouts.overlapping_row] * 6,
    *[layouts.neat_row] * 3,
    *[layouts.fan] * 5,
    *[layouts.grid, layouts.heap] * 2,
    layouts.column,
    layouts.pile,
]


@dataclass(frozen=True)
class Sources:
    """What scenes are made of, besides what is painted."""

    photos: Sequence[Photo] = ()
    textures: Sequence[Image] = ()
    packs: Packs = field(default_factory=Packs)

    @classmethod
    def read(cls, photos: Path | None, textures: Path | None, packs: Path | None) -> Sources:
        table_tops = [read_picture(path) for path in pictures_in(textures)] if textures else []
        return cls(read_photos(photos) if photos else [], table_tops, Packs.read(packs))


@dataclass(frozen=True)
class Recipe:
    side_px: int
    widths_px: Sequence[tuple[float, float]]
    """Ranges of a card's width, each as likely as the others."""
    pack_share: float
    """Of the scenes, whose cards are ordinary playing cards."""
    photo_share: float
    arm_share: float
    """Of the scenes, into which arms reach."""
    crowding: float
    """About how many groups of cards are laid for each card's width along a side."""
    tight_fans: bool = False
    """Playing cards may show little but their indices. A detector that learns from those cuts whole cards in two."""


@dataclass(frozen=True)
class Scene:
    image: Image
    cards: list[Label]
    indices: list[IndexLabel]


def scene(rng: Rng, sources: Sources, recipe: Recipe) -> Scene:
    width_px, side_px = paint.log_uniform(rng, *pick(rng, recipe.widths_px)), recipe.side_px
    from_photo = bool(sources.photos) and rng.random() < recipe.photo_share
    if from_photo:
        canvas = _photographed(rng, side_px, pick(rng, sources.photos))
    else:
        canvas = _table(rng, side_px, width_px, sources.textures)
    canvas.shadow_xy = (rng.normal(0, 0.7), rng.normal(0, 0.7))
    canvas.shadow_strength = rng.uniform(0.1, 0.7) ** 2
    canvas.edge_gain = pick(rng, [1, 1, rng.uniform(0.7, 1.15)])
    if not from_photo or rng.random() < 0.4:
        _scatter_props(canvas, rng, width_px, pick(rng, [0, 0, 1, 2, 4]))
        if rng.random() < 0.92:
            dealer = sources.packs.dealer(rng) if rng.random() < recipe.pack_share else art.dealer(rng)
            _deal(canvas, rng, width_px, dealer, recipe)
        _scatter_props(canvas, rng, min(width_px, 30), int(rng.random() < 0.15))
        for _ in range(pick(rng, [1, 1, 2]) * (rng.random() < recipe.arm_share)):
            _reach(canvas, rng, width_px)
        if rng.random() < recipe.arm_share / 3:
            _lean_over(canvas, rng, width_px)
    return Scene(light.photograph(light.light(canvas.image, rng), rng), *canvas.labels())


def _table(rng: Rng, side_px: int, width_px: float, textures: Sequence[Image]) -> Canvas:
    image = surfaces.surface(rng, side_px, width_px, textures)
    if rng.random() < 0.25:
        edge = paint.rectangle(
            rng.uniform(0, side_px, 2), rng.uniform(200, 600), rng.uniform(200, 600), rng.uniform(0, np.pi)
        )
        top = np.zeros((side_px, side_px), np.uint8)
        paint.fill(top, edge, (255.0,) * 3)
        image = np.asarray(cv2.copyTo(image, top, surfaces.surface(rng, side_px, width_px, textures)), np.uint8)
        paint.stroke(image, edge, paint.any_colour(rng), pick(rng, [1, 1, 3, 8]), closed=True)
    return Canvas(image)


def _photographed(rng: Rng, side_px: int, photo: Photo) -> Canvas:
    """A turned and scaled piece of a real photo. Some are enlarged, so that its clutter is met at every size."""
    height, width = photo.image.shape[:2]
    scale = paint.log_uniform(rng, 0.2, 1.2)
    small = cv2.resize(photo.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    focus = (0.5 + rng.uniform(-0.3, 0.3, 2) * np.sqrt(scale)) * (width, height) * scale
    angle_deg = pick(rng, [rng.uniform(0, 360), 90.0 * rng.integers(4)])
    turn = np.asarray(cv2.getRotationMatrix2D(tuple(focus), angle_deg, 1), np.float64)
    turn[:, 2] += side_px / 2 - focus
    image = cv2.warpAffine(small, turn, (side_px, side_px), borderValue=paint.any_colour(rng))
    canvas = Canvas(np.asarray(image, np.uint8))
    for card, rank in zip(photo.cards, photo.ranks, strict=True):
        canvas.mark_card(Face(photo.image, rank), card * scale @ turn[:, :2].T + turn[:, 2])
    return canvas


def _scatter_props(canvas: Canvas, rng: Rng, width_px: float, count: int) -> None:
    for _ in range(count):
        sprite, widths = props.prop(rng)
        side_px, squash = widths * width_px, rng.uniform(0.7, 1)
        corners = paint.rectangle(_anywhere(canvas, rng), side_px, side_px * squash, rng.uniform(0, 2 * np.pi))
        canvas.lay(sprite, corners, lift=rng.uniform(1, 3))


def _reach(canvas: Canvas, rng: Rng, width_px: float) -> None:
    on_card = canvas.cards and rng.random() < 0.7
    target = rng.dirichlet([0.4] * 4) @ pick(rng, canvas.cards).corners if on_card else _anywhere(canvas, rng)
    _lay_arm(canvas, rng, width_px, target, rng.uniform(0, 2 * np.pi))


def _lean_over(canvas: Canvas, rng: Rng, width_px: float) -> None:
    """A head comes between the camera and the table, and hides the near ends of some cards."""
    across_px, angle = width_px * rng.uniform(3, 6), rng.uniform(0, 2 * np.pi)
    brow = pick(rng, canvas.cards).corners.mean(axis=0) if canvas.cards else _anywhere(canvas, rng)
    centre = brow + paint.turned((0, across_px / 2 + width_px * rng.uniform(-0.1, 0.6)), angle)
    hair = paint.hsv(rng.uniform(0.02, 0.12), rng.uniform(0, 0.7), rng.uniform(0.2, 0.9) ** 2)
    strands = paint.lit(paint.filled((128, 128), hair), 1 + paint.noise(rng, (128, 128), (50, 5)) * rng.uniform(0, 0.3))
    shape = np.zeros((128, 128), np.uint8)
    paint.fill(shape, paint.oval((64, 64), 122, 122, corners=40) + rng.normal(0, 0.8, (40, 2)), (255.0,) * 3)
    canvas.lay(np.dstack([strands, shape]), paint.rectangle(centre, across_px, across_px, angle), lift=3)


def _anywhere(canvas: Canvas, rng: Rng) -> Points:
    return rng.uniform(0, len(canvas.image), 2)


def _lay_arm(canvas: Canvas, rng: Rng, width_px: float, fingertips: Points, angle: float) -> None:
    across_px = width_px * rng.uniform(2.2, 3.6)
    centre = fingertips + paint.turned((0, 3 * across_px * (0.5 - props.FINGERTIPS - rng.uniform(0, 0.08))), angle)
    canvas.lay(props.arm(rng), paint.rectangle(centre, across_px, 3 * across_px, angle), lift=3)


def _deal(canvas: Canvas, rng: Rng, width_px: float, dealer: Dealer, recipe: Recipe) -> None:
    aspect, radius = rng.uniform(1.3, 1.62), int(rng.integers(2, 10))
    side_px = len(canvas.image)
    view, taken = _viewpoint(rng, side_px), [card.corners.mean(axis=0) for card in canvas.cards]
    for _ in range(max(1, int(rng.uniform(0.6, 1.7) * min(7, recipe.crowding * side_px / width_px)))):
        arrange = pick(rng, _ARRANGEMENTS + [layouts.spread] * 4 * (recipe.tight_fans and dealer.all_differ))
        origin, turn = rng.uniform(0.12, 0.88, 2) * side_px, rng.uniform(0, 2 * np.pi)
        if rng.random() < 0.35:
            turn = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.06)
        held = rng.random() < {layouts.fan: 0.55, layouts.single: 0.15}.get(arrange, 0)
        group = np.array([paint.rectangle(at, 1, aspect, angle) for at, angle in arrange(rng, aspect)])
        group = paint.turned(_tilted(rng, group) if held else group, turn) * width_px + origin
        group = np.asarray(cv2.perspectiveTransform(group, view), np.float64)
        centres, room_px = group.mean(axis=1), width_px * rng.uniform(0.9, 1.7)
        if taken and np.linalg.norm(centres[:, None] - np.array(taken), axis=-1).min() < room_px:
            continue
        taken.extend(centres)
        face_down = rng.random() < {layouts.fan: 0.1, layouts.pile: 0.6}.get(arrange, 0.08)
        looks = len(group) if dealer.all_differ else pick(rng, [1, 1, 2, 3])  # A hand is often four of a kind.
        faces = [dealer.back] if face_down else [dealer.face() for _ in range(looks)]
        grip, lighting = group[:, 2:].mean(axis=(0, 1)), rng.uniform(0.6, 1.05) if held else 1
        if held:
            _lay_arm(canvas, rng, width_px, centres.mean(axis=0), turn + rng.normal(0, 0.7))
        moving = rng.random() < (0.2 if arrange is layouts.single else 0.08)
        smear_xy = rng.normal(0, width_px * pick(rng, [0.06, 0.22]), 2) if moving else None
        for place, corners in enumerate(group):
            face = faces[place] if len(faces) == len(group) else pick(rng, faces)
            image = cv2.convertScaleAbs(face.image, alpha=lighting * rng.uniform(0.97, 1.02))
            canvas.lay_card(replace(face, image=np.asarray(image, np.uint8)), corners, radius, smear_xy)
        if held and rng.random() < 0.6:
            thumb_px = width_px * rng.uniform(0.9, 1.4)
            canvas.lay(props.thumb(rng), paint.rectangle(grip, thumb_px, thumb_px, turn + rng.normal(0, 0.6)))


def _tilted(rng: Rng, corners: Points) -> Points:
    """Cards in a hand are nearer to the camera than the table is, and lean away from it."""
    lean = rng.normal(0, 0.45)
    return paint.turned(paint.turned(corners, lean) * (1, 1 - 0.6 * rng.random() ** 2), -lean) * rng.uniform(1, 1.35)


def _viewpoint(rng: Rng, side_px: int) -> Points:
    """The homography of a camera that looks straight down or, half the time, obliquely."""
    tilt, turn = (rng.uniform(0, 1) if rng.random() < 0.5 else 0.05), rng.uniform(0, 2 * np.pi)
    square = paint.rectangle((0, 0), side_px, side_px)
    seen = square * (1, 1 - 0.6 * tilt) / (1 - 0.35 * tilt * square[:, 1:] / side_px)
    before, after = ((paint.turned(points, turn) + side_px / 2).astype(np.float32) for points in (square, seen))
    return np.asarray(cv2.getPerspectiveTransform(before, after), np.float64)
