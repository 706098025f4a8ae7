"""Puts a camera frame into a network's input batch with one copy. See docs/python.md."""

import mdlayout
import numpy as np
from mdlayout import Mapping

MEAN = np.array([0.485, 0.456, 0.406]).reshape(3, 1, 1)
STD = np.array([0.229, 0.224, 0.225]).reshape(3, 1, 1)


def letterbox(batch, slot, frame, height, width, pitch):
    bgr = Mapping.right_padded((height, width * 3), pitch).reshape(height, width, 3)
    rgb = bgr[::-1, :, ::-1].transpose(2, 0, 1)
    corner = 0, (slot.shape[1] - height) // 2, (slot.shape[2] - width) // 2
    mdlayout.copy(batch, slot, frame, rgb, before=corner, scale=1 / 255 / STD, bias=-MEAN / STD)


def main():
    height, width, pitch = 90, 158, 480
    frame = np.random.default_rng(0).bytes(height * pitch)
    pixels = np.ndarray((height, width, 3), np.uint8, frame, strides=(pitch, 3, 1))
    expected = (pixels[::-1, :, ::-1].transpose(2, 0, 1) / 255 - MEAN) / STD
    expected = np.pad(expected, [(0, 0), (35, 35), (1, 1)])

    for tag in "nchw", "nChw16c":
        layout = Mapping.tagged((4, 3, 160, 160), tag).whole_blocks()
        batch = np.full(layout.required_span_size, np.nan, np.float16)
        letterbox(batch, layout[2], frame, height, width, pitch)
        channels = batch[layout[2].offsets(np.indices(layout[2].shape))]
        assert np.allclose(channels[:3], expected, atol=2e-3) and not channels[3:].any()
        print(tag, "slot 2:", layout[2])


if __name__ == "__main__":
    main()
