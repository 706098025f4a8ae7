import signal

import mdlayout
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from samples import random_slice

TooHardError = getattr(np, "exceptions", np).TooHardError


def test_slices_match_numpy(rng):
    owner, answers = np.zeros((9, 10, 11), "i4"), set()
    for _ in range(2000):
        a, b = (owner[tuple(random_slice(rng, e) for e in owner.shape)] for _ in range(2))
        answers.add(shared := mdlayout.shares_memory(a, b.T))
        assert shared is np.shares_memory(a, b.T)
        assert mdlayout.shares_memory(a, b, max_work=0) is np.may_share_memory(a, b)
    assert answers == {False, True}


def test_any_strides_and_item_sizes_match_numpy(rng):
    memory = bytearray(1000)

    def sample():
        rank = rng.integers(4)
        shape, strides = rng.integers(1, 4, rank), rng.integers(-40, 41, rank)
        return np.ndarray(shape, f"S{rng.integers(1, 9)}", memory, rng.integers(480, 520), strides)

    for _ in range(2000):
        a, b = sample(), sample()
        assert mdlayout.shares_memory(memoryview(a), b) is np.shares_memory(a, b)


def test_things_that_share_nothing():
    a = np.arange(10)
    for other in a.copy(), a[5:5], [1, 2], 3, np.ndarray(3, [], a):
        assert mdlayout.shares_memory(a, other) is False
    objects = a.astype(object)
    assert mdlayout.shares_memory(objects, objects[3:]) is True


def hard(rng, rank):
    strides = rng.integers(2**54, 2**55, rank)
    start = np.zeros(1, "u1")
    middle = as_strided(start, (2,), (int(strides.sum()) // 2,))[1:]
    return as_strided(start, (2 + rank // 30,) * rank, strides), middle


def test_a_signal_ends_an_endless_search(rng):
    pair = hard(rng, 32)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            mdlayout.shares_memory(*pair)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_max_work(rng):
    with pytest.raises(TooHardError):
        mdlayout.shares_memory(*hard(rng, 30), max_work=1000)
    a, b = hard(rng, 16)
    assert mdlayout.shares_memory(a, b, max_work=-1) is np.shares_memory(a, b)
    with pytest.raises(ValueError, match="max_work"):
        mdlayout.shares_memory(a, b, max_work=-3)
