import cv2
import numpy as np
import pytest

from referee.cards.deck.indices import CELL_PX, SUITS, VECTOR_UNITS_PX, cell_centres
from referee.cards.deck.ranks import RANKS
from referee.errors import RefereeError
from referee.lab.detector import paint
from referee.lab.detector.canvas import Canvas
from referee.lab.detector.scenes import Scene, Sources
from referee.lab.packs.dealing import Packs
from referee.lab.packs.invented import InventedPack
from referee.lab.packs.sheets import HEIGHT, WIDTH, read_sheets
from referee.lab.ranks.examples import RECIPE, examples, index_map
from referee.media.decode.pictures import write_picture


def test_every_picture_has_its_truth():
    made = examples(Sources(), seed=0, count=3, step=0)
    for pictures, truths in (("crops", "kinds"), ("windows", "maps"), ("glyphs", "names")):
        assert len(made[pictures]) == len(made[truths]) > 0


def test_a_map_leads_from_each_index_in_sight_to_the_middle_of_its_card():
    canvas = Canvas(paint.filled((RECIPE.side_px,) * 2, (40.0, 80.0, 30.0)))
    dealer = Packs().dealer(np.random.default_rng(0))
    canvas.lay_card(dealer.face(), paint.rectangle((100, 120), 80, 112))
    canvas.lay_card(dealer.back, paint.rectangle((130, 120), 80, 130))
    cells = index_map(Scene(canvas.image, *canvas.labels()))
    rows, columns = np.nonzero(cells[0] == 1)
    to_index, _, to_middle = (cells[1:, rows, columns].T * VECTOR_UNITS_PX).reshape(-1, 3, 2).swapaxes(0, 1)
    assert len(rows) and columns.max() * CELL_PX < 90
    assert np.allclose(cell_centres(np.column_stack([columns, rows])) + to_index + to_middle, (100, 120), atol=0.5)


def test_the_index_of_a_sheet_is_found_and_a_picture_that_is_no_sheet_is_refused(tmp_path):
    pack = InventedPack(np.random.default_rng(0), (), ())
    rows = [cv2.hconcat([pack.face(rank, suit) for rank in RANKS]) for suit in SUITS]
    write_picture(tmp_path / "pack.png", cv2.vconcat([*rows, np.full_like(rows[0], 255)]))
    (sheet,) = read_sheets(tmp_path)
    assert sheet.index.mean(axis=0) == pytest.approx(pack.index.mean(axis=0), abs=0.03)
    assert (sheet.four_indices, sheet.jokers) == (pack.four_indices, [])
    write_picture(tmp_path / "pack.png", np.full((HEIGHT, WIDTH, 3), 255, np.uint8))
    with pytest.raises(RefereeError, match="not a sheet"):
        read_sheets(tmp_path)
