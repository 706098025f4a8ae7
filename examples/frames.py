"""Turns a camera frame into planar RGB with one copy. Needs the package: see docs/python.md."""

import mdlayout
import numpy as np
from mdlayout import Mapping

HEIGHT, WIDTH, PITCH = 480, 638, 1920


def main():
    # The frame is bytes: BGR pixels, in rows that are padded to PITCH and stored bottom-up.
    frame = np.random.default_rng(0).bytes(HEIGHT * PITCH)
    rows = Mapping.right_padded((HEIGHT, WIDTH * 3), PITCH)
    wanted = rows.reshape(HEIGHT, WIDTH, 3)[::-1, :, ::-1][100:324, 200:424].transpose(2, 0, 1)
    print(wanted)

    planes = np.empty(wanted.shape, np.uint8)
    mdlayout.copy(planes, Mapping.from_array(planes), frame, wanted)

    # The red of the crop's top left pixel.
    position = (HEIGHT - 1 - 100) * PITCH + 200 * 3 + 2
    assert wanted[0, 0, 0] == position and planes[0, 0, 0] == frame[position]
    print(f"byte {position} of the frame became element {wanted.index(position)}")

    # For arrays that NumPy or PyTorch already describe, no Mapping is needed.
    pixels = mdlayout.ascontiguousarray(planes.transpose(1, 2, 0))
    assert np.array_equal(pixels[..., 1], planes[1])


if __name__ == "__main__":
    main()
