from itertools import takewhile

import numpy as np
import pytest

from referee.errors import RefereeError
from referee.media.capture.phone import Batch, OtherPhoneError, PhoneFeed
from referee.media.decode.pictures import encode_jpeg
from referee.media.frames import Outage
from tests.media.films import SIZE_WH, beep_onsets, beeps, frames_of, picture, sounds_of, time_shown

PAGE_OPEN_S = 500  # the phone's clock when the referee's says 0


class Phone:
    def __init__(self):
        self.clock_s = 0.0
        self.feed = PhoneFeed()
        self.feed.now = lambda: self.clock_s

    def send(self, t, delay_s=0.0, sender="kitchen", ahead_s=PAGE_OPEN_S):
        """The picture of the moment `t`, and the tenth of a second of sound that follows it."""
        sound = (beeps(t, t + 0.1, 48_000) * 32767).astype("<i2").tobytes()
        self.clock_s = max(self.clock_s, t + 0.1 + delay_s)
        pictures = [(ahead_s + t, encode_jpeg(picture(t, SIZE_WH))), (ahead_s + t, b"cut short")]
        self.feed.receive(Batch(sender, ahead_s + t + 0.1, pictures, [(ahead_s + t, sound)], 48_000))

    def received(self):
        """Everything up to the outage that follows the last post."""
        self.clock_s += 2
        return list(takewhile(lambda item: not isinstance(item, Outage), self.feed))


def test_pictures_and_sound_keep_the_phones_own_times_through_uneven_wifi():
    phone = Phone()
    for t, delay_s in zip(np.arange(20) / 10, [0, 0.3, 0.25, 0.9, 0.1] * 4, strict=True):
        phone.send(t, delay_s)
    items = phone.received()
    assert [frame.t for frame in frames_of(items)] == pytest.approx(np.arange(20) / 10, abs=0.002)
    assert beep_onsets(sounds_of(items)) == pytest.approx([0.5, 1.5], abs=0.005)


def test_a_phone_whose_clock_stood_still_while_it_slept_is_on_time_again():
    phone = Phone()
    phone.send(0)
    phone.send(9, ahead_s=PAGE_OPEN_S - 8.9)
    assert [frame.t - time_shown(frame.image) for frame in frames_of(phone.received())] == pytest.approx(
        [0, 0], abs=0.01
    )


def test_a_second_phone_must_take_over_before_it_is_believed():
    phone = Phone()
    phone.send(0)
    with pytest.raises(OtherPhoneError):
        phone.send(0.1, sender="hall", ahead_s=7)
    phone.feed.hand_over("hall")
    phone.send(0.2, sender="hall", ahead_s=7)
    with pytest.raises(OtherPhoneError):
        phone.send(0.3)
    assert [frame.t for frame in frames_of(phone.received())] == pytest.approx([0, 0.2], abs=0.002)


def test_until_the_phone_sends_the_tv_is_told_what_to_do():
    assert "scan the code" in next(iter(PhoneFeed())).reason


@pytest.mark.parametrize("jump_s", [30, -30, -2])
def test_a_jump_of_the_phones_clock_costs_no_picture(jump_s):
    phone, times = Phone(), np.arange(20) / 10
    for t in times:
        phone.send(t, ahead_s=PAGE_OPEN_S + jump_s * (t > 0.75))
    items = phone.received()
    assert [frame.t for frame in frames_of(items)] == pytest.approx(times, abs=0.002)
    assert beep_onsets(sounds_of(items)) == pytest.approx([0.5, 1.5], abs=0.005)


def test_a_picture_that_is_only_a_strip_is_refused():
    strip = encode_jpeg(np.zeros((16, 65000, 3), np.uint8))
    with pytest.raises(RefereeError, match="65000 x 16, too narrow"):
        PhoneFeed().receive(Batch("kitchen", 1, [(1, strip)], [], 48_000))
