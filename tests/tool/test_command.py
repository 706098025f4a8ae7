"""Runs the mdlayout command as a user would.

Usage: test_command.py MDLAYOUT [--redraw]
With --redraw it rewrites the pictures in docs/images instead.
"""

import collections
import itertools
import math
import random
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
COMMAND = sys.argv[1]


def run(arguments, stdout=subprocess.PIPE):
    return subprocess.run(
        [COMMAND, *shlex.split(arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )


def output(arguments):
    result = run(arguments)
    assert (result.returncode, result.stderr) == (0, ""), (arguments, result.stderr)
    return result.stdout


def pictures_in_docs():
    """A picture's alternative text is the command that draws it."""
    for page in PAGES:
        for arguments, path in re.findall(r"!\[mdlayout (.*?)\]\((.*?\.svg)\)", page.read_text()):
            yield page.parent / path, output(arguments + " --svg")


def joined(numbers):
    return ",".join(map(str, numbers))


def grid_cells(text):
    return [cell for row in re.findall(r"\|(.*)", text) for cell in row.split() if cell != "|"]


def strip_cells(text):
    offsets = " ".join(re.findall(r"^offset(.*)", text, re.MULTILINE)).split()
    labels = " ".join(re.findall(r"^index(.*)", text, re.MULTILINE)).split()
    return {int(offset): label for offset, label in zip(offsets, labels) if offset != ".."}


def enumerate_offsets(axes, strides, origin):
    """Each index of the view that takes the positions `axes`, with its offset."""
    return {
        index: origin + sum(axis[i] * s for axis, i, s in zip(axes, index, strides))
        for index in itertools.product(*(range(len(axis)) for axis in axes))
    }


def check_picture(case, text, parent, view):
    users = collections.Counter(view.values())
    expected = [
        "-" if not users[offset] else f"{offset}*" if users[offset] > 1 else str(offset)
        for offset in [*parent.values(), *view.values()]
    ]
    case.assertEqual(grid_cells(text), expected)
    strip = strip_cells(text)
    case.assertEqual(list(strip), list(range(max(parent.values()) + 1)))
    for offset, label in strip.items():
        if users[offset]:
            case.assertEqual(view[tuple(map(int, label.rstrip("*").split(",")))], offset)
            case.assertEqual(label.endswith("*"), users[offset] > 1)
        else:
            case.assertEqual(label, "-" if offset in parent.values() else "_")


class Pictures(unittest.TestCase):
    def test_views_of_random_strides_match_enumeration(self):
        rng = random.Random(1)
        for _ in range(300):
            shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
            strides = [rng.randint(-5, 5) for _ in shape]
            cuts = [slice(rng.randint(-2, 1), None, rng.choice([1, 2, -1])) for _ in shape]
            slices = ",".join(f"{cut.start}::{cut.step}" for cut in cuts)
            arguments = f"{joined(shape)}:{joined(strides)} --slice={slices}"
            origin = sum((e - 1) * -s for e, s in zip(shape, strides) if s < 0)
            parent = enumerate_offsets([range(e) for e in shape], strides, origin)
            view = enumerate_offsets([range(e)[c] for e, c in zip(shape, cuts)], strides, origin)
            with self.subTest(arguments):
                check_picture(self, output(arguments), parent, view)

    def test_an_abridged_parent_shows_where_the_view_begins(self):
        for start in range(60):
            parent, view = output(f"60 --slice {start}").split("view:")
            self.assertEqual(set(grid_cells(parent)) - {"-", ".."}, {str(start)})
            self.assertEqual(strip_cells(view)[start], "()")

    def test_huge_layouts_are_abridged_and_still_exact(self):
        text = output("1000000000x1000000000:1,1")
        self.assertEqual(grid_cells(text)[:3], ["0", "1*", "2*"])
        self.assertEqual(grid_cells(text)[-2:], ["1999999997*", "1999999998"])
        self.assertEqual(strip_cells(text)[1999999998], "999999999,999999999")
        for arguments in ["packed 3037000499", joined([2] * 62), str(2**63 - 1)]:
            self.assertLess(len(output(arguments)), 20000)

    def test_hard_strides_are_marked_as_undecided(self):
        rng = random.Random(2)
        strides = [rng.randrange(2**55, 2**56) for _ in range(50)]
        text = output(f"{joined([2] * 50)}:{joined(strides)}")
        self.assertIn("perhaps unique", text)
        self.assertIn("? too costly to decide", text)

    def test_svg_holds_every_offset_within_its_frame(self):
        for shape in [(), (7,), (3, 4), (2, 3, 5, 12)]:
            root = ElementTree.fromstring(output(f"'{shape}' --svg"))
            labels = {text.text for text in root.findall("{*}text")}
            self.assertLessEqual({str(k) for k in range(math.prod(shape))}, labels)
            for box in root.findall("{*}rect"):
                for start, length in ("x", "width"), ("y", "height"):
                    end = float(box.get(start)) + float(box.get(length))
                    self.assertLessEqual(end, float(root.get(length)))


def random_levels(rng, extent):
    levels = []
    while math.prod(e for e, _ in levels) < extent or not levels:
        levels.append((rng.randint(2, 3), rng.randint(0, 3)))
    return levels


def offset_in_levels(levels, position):
    offset = 0
    for extent, stride in levels:
        position, digit = divmod(position, extent)
        offset += digit * stride
    return offset


def walls(text):
    """The rows and the columns of a picture's last plane that have a line before them."""
    lines = re.findall(r"^ *(?:\d+ \||\+-).*", text.split("view:")[-1], re.MULTILINE)
    rows = [int(b.split()[0]) for a, b in itertools.pairwise(lines[1:]) if "+-" in a]
    lengths = [len(block.split()) for block in lines[1].split("|")[1:]]
    return rows, list(itertools.accumulate(lengths))[:-1]


class Layouts(unittest.TestCase):
    def test_windows_of_random_levels_match_enumeration(self):
        rng = random.Random(3)
        for _ in range(100):
            shape = [rng.randint(1, 5) for _ in range(rng.randint(1, 2))]
            levels = [random_levels(rng, extent) for extent in shape]
            starts = [rng.randrange(extent) for extent in shape]
            typed = "/".join(",".join(f"{e}:{s}" for e, s in axis) for axis in levels)
            slices = ",".join(f"{start}:" for start in starts)
            arguments = f"{joined(shape)} --levels {typed} --slice {slices}"
            parent = {
                index: sum(map(offset_in_levels, levels, index))
                for index in itertools.product(*map(range, shape))
            }
            view = {
                tuple(i - start for i, start in zip(index, starts)): offset
                for index, offset in parent.items()
                if all(i >= start for i, start in zip(index, starts))
            }
            with self.subTest(arguments):
                check_picture(self, output(arguments), parent, view)

    def test_blocks_are_outlined_where_they_end(self):
        self.assertEqual(walls(output("7x8 --tile 2x3")), ([2, 4, 6], [3, 6]))
        self.assertEqual(walls(output("7x8 --tile 2x3 --slice 1:,2:")), ([1, 3, 5], [1, 4]))
        self.assertEqual(walls(output("7x8")), ([], []))
        self.assertIn("[0,2,:,:] in block 0,1", output("1x3x2x2 --tag nChw2c"))
        # Three lines each way and the frame, of which the ragged right side is dashed.
        lines = ElementTree.fromstring(output("8x7 --tile 2x2 --svg")).findall("{*}path")
        self.assertEqual(len(lines), 10)
        self.assertEqual(sum("stroke-dasharray" in line.attrib for line in lines), 1)

    def test_a_band_shows_what_it_stores(self):
        for order, formula in [
            ("column", lambda i, j: 2 + i - j + j * 7),
            ("row", lambda i, j: 1 + j - i + i * 7),
            ("diagonal", lambda i, j: (2 + i - j) * 7 + j),
            ("diagonal-t", lambda i, j: (1 + j - i) * 7 + i),
        ]:
            indices = itertools.product(range(4), range(5))
            expected = [str(formula(i, j)) if -1 <= j - i <= 2 else "." for i, j in indices]
            self.assertEqual(
                grid_cells(output(f"4x5 --bands 1,2 --ld 7 --order {order}")), expected
            )

    def test_a_symmetric_layout_marks_mirrors_and_names_the_stored_index(self):
        for layout in "packed", "rfp", "rfp --transr T":
            text = output(f"{layout} 5 --triangle lower")
            cells = grid_cells(text)
            for i, j in itertools.product(range(5), repeat=2):
                cell = cells[5 * i + j]
                label = f"{max(i, j)},{min(i, j)}" + "*" * (i != j)
                self.assertEqual(cell.endswith("*"), i != j)
                self.assertEqual(strip_cells(text)[int(cell.rstrip("*"))], label)


class Copies(unittest.TestCase):
    def steps(self, arguments):
        return re.findall(r"^ *\d+\. (.+)", output(arguments), re.MULTILINE)

    def test_each_side_has_its_own_layout_views_and_type(self):
        text = output("4x6x3 --permute 2,0,1 --type '>i2' --to left --type F4")
        self.assertRegex(text, r"from .*\(3,4,6\):\(1,18,3\).*, big-endian int16\n")
        self.assertRegex(text, r"\nto .*\(3,4,6\):\(1,3,12\).*, float32\n")
        text = output("4x6 --to 6x8 --slice 1:5,2: --type 24")
        self.assertRegex(text, r"from .*, 24-byte elements\nto .*\(4,6\):\(8,1\).*, 24-byte")

    def test_steps_follow_the_layouts(self):
        (plain,), (transposed,) = self.steps("512x512 --to"), self.steps("512x512 --to=left")
        self.assertNotEqual(plain, transposed)
        self.assertNotEqual(self.steps("512x512 --type u1 --to --type f4"), [plain])
        self.assertGreater(len(self.steps("1x35x56x56 --to --tag nChw16c")), 1)
        self.assertTrue(self.steps("8x8 --to 10x10 --before 1,1 --border wrap --threads 2"))


class Answers(unittest.TestCase):
    def test_index_and_offset_are_inverse(self):
        for layout, index, offset in [
            ("3x4", "1,2", 6),
            ("Column-Major 3x4", "1,2", 7),
            ("left 3x4 --padding 4", "1,2", 9),
            ("3x2 --strides=-4,1", "0,1", 9),
            ("2x2:1,1", "1,1", 2),
            ("packed 4 --triangle lower --order F", "3,1", 6),
            ("4x5 --slice 2:4,3:", "0,0", 13),
            ("2x3x4 --permute 2,0,-2 --reshape 4,-1", "1,4", 17),
            ("2x3 -t --reshape 6 --order column", "4", 4),
            ("2x3 --slice ...,None,1", "1,0", 4),
            ("layout_left 4x3 --slice None:2:None,np.newaxis", "1,0,2", 9),
            ("Fortran 3x4", "1,2", 7),
            ("strided 2x3:3,2", "1,1", 5),
            ("3x3 --tile 2x2", "1,2", 6),
            ("tiled 3x3 --tile 2x2 --tile-order column --order F", "0,2", 8),
            ("blocked 1x3x1x2 --tag 'nChw 2c'", "0,2,0,1", 6),
            ("4x4 --levels '2:2 2:8 / 2:1 2:4'", "2,3", 13),
            ("4x4 --levels '((2:2,2:8),(2:1,2:4))'", "2,3", 13),
            ("band 3 --bands 1", "1,2", 6),
            ("rfp 3 --triangle L", "2,2", 3),
            ("4x5 --diagonal 1", "2", 13),
            ("2x3x4 --diagonal=-1,1,-1", "1,1", 21),
            ("3x4 --window 2x3", "1,1,1,2", 11),
        ]:
            with self.subTest(layout):
                self.assertEqual(output(f"{layout} --index {index}"), f"{offset}\n")
                self.assertEqual(output(f"{layout} --offset {offset}"), f"{index}\n")
        self.assertEqual(output("3x4 --index -1,-2"), "10\n")

    def test_mistakes_name_their_cause(self):
        for arguments, code, cause in [
            ("", 2, "a shape is missing"),
            ("left", 2, "a shape is missing"),
            ("3 4", 2, "as one argument"),
            ("diagonal 3x4", 2, "unknown layout 'diagonal'"),
            ("3x4.5", 2, "shape '3x4.5': write whole numbers"),
            ("3x4 --colour", 2, "--colour"),
            ("3x4 --slice 1:2:3:4", 2, "--slice '1:2:3:4': unexpected text"),
            ("3x4 -p 2 -p 4", 2, "--padding is given twice"),
            ("3x4:4,1 --strides 4,1", 2, "given twice"),
            ("left_padded 3x4", 2, "left_padded needs --padding"),
            ("left 3x4:1,3", 2, "left takes no --strides"),
            ("left 3x4 --triangle upper", 2, "left takes no --triangle"),
            ("3x4 --order F", 2, "is called left"),
            ("3x4:1", 2, "rank 2 needs as many strides, not 1"),
            ("packed 3x4", 2, "square"),
            ("3x4 --svg -o 1", 2, "choose one"),
            ("3x4" + " -t" * 33, 2, "more than 32 views"),
            ("3x-4", 1, "negative"),
            ("-3x4", 1, "negative"),
            ("left -3 -t", 1, "negative"),
            ("-- -3x4", 1, "negative"),
            ("blocked 4x4", 2, "--levels, --tile or --tag"),
            ("4x4 --tile 2", 2, "as many tile extents"),
            ("4x4 --tile 2x2 --tag ab", 2, "tiled takes no --tag"),
            ("4x4 --levels 4:1", 2, "as many lists of levels"),
            ("4 --levels 2,2", 2, "EXTENT:STRIDE"),
            ("4 --levels " + "1:1," * 128 + "4:1", 2, "levels"),
            ("5 --levels 2:1,2:2", 1, "levels"),
            ("4x4 --tag aB4", 1, "tag"),
            ("band 4x4", 2, "band needs --bands"),
            ("4x4x4 --bands 1", 2, "shape of a matrix"),
            ("4x4 --bands 1,1,1", 2, "LOWER,UPPER"),
            ("4x4 --bands 1 --ld 2", 1, "leading dimension"),
            ("4x4 --bands 1 --index 0,3", 1, "band"),
            ("packed 4 --order diagonal", 2, "only a band"),
            ("rfp 4 --transr X", 2, "N or T"),
            ("4x4 --diagonal 0,1", 2, "a shift and two axes"),
            ("4 --diagonal 0", 1, "axis"),
            ("4 --window 2x2", 1, "more axes"),
            ("4 --window 5", 1, "window"),
            ("4 --type f4", 2, "needs --to"),
            ("4 --to --type f5", 2, "expected a type"),
            ("4 --type 4 --to --type f4", 2, "plain bytes"),
            ("4 --type c8 --to --type f4", 1, "complex"),
            ("4 --to 5", 1, "cannot plan"),
            ("4 --to 6 --before 1,1", 2, "as many coordinates"),
            ("4 --to --svg", 2, "choose one"),
            ("3x4 -p 0", 1, "padding"),
            ("stride 3x3:1,1", 1, "cannot make the layout"),
            ("3x4 --slice :,4", 1, "axis 1 has the extent 4"),
            ("3x4 --slice ::0", 1, "step"),
            ("3x4 --slice 0,0,0", 1, "more slices than axes"),
            ("3x4 --reshape=-1,-1", 1, "only one extent"),
            ("3x4 --permute 0,0", 1, "repeated"),
            ("3x4 -t --reshape 12", 1, "copy"),
            ("packed 4 --slice 1:", 1, "stride"),
            ("3x4 --index 1", 1, "rank 2 needs as many coordinates, not 1"),
            ("3x4 --index 1,-5", 1, "-5 is outside axis 1, of extent 4"),
            ("3x4 --offset 12", 1, "outside the span [0, 12)"),
            ("3x3 -p 4 --offset 3", 1, "gap"),
            ("3x3:1,1 --offset 2", 1, "shared"),
        ]:
            with self.subTest(arguments):
                result = run(arguments)
                self.assertEqual((result.returncode, result.stdout), (code, ""))
                self.assertIn(cause, result.stderr)

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_a_failed_write_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertEqual(run("3x4", stdout=full).returncode, 1)


class Manual(unittest.TestCase):
    def test_version(self):
        self.assertRegex(output("--version"), r"^mdlayout \d+\.\d+\.\d+ \(\w+\)\n$")

    def test_help_and_man_page_agree_and_their_examples_run(self):
        man = (ROOT / "docs/mdlayout.1").read_text().replace("\\-", "-")
        summary = output("--help")
        self.assertEqual(*(set(re.findall(r"--[a-z][a-z-]*", text)) for text in (man, summary)))
        for arguments in re.findall(r"^ *mdlayout (\w[^>\n]*)", man + summary, re.MULTILINE):
            self.assertTrue(output(arguments))

    def test_pictures_are_up_to_date(self):
        pictures = list(pictures_in_docs())
        self.assertTrue(pictures)
        for path, drawn in pictures:
            self.assertEqual(path.read_text(), drawn, f"{path} is stale: see --redraw")

    def test_transcripts_are_up_to_date(self):
        pattern = re.compile(r"^\$ mdlayout (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
        transcripts = [found for page in PAGES for found in pattern.findall(page.read_text())]
        self.assertTrue(transcripts)
        for arguments, shown in transcripts:
            result = run(arguments)
            self.assertEqual(result.stdout + result.stderr, shown)


if __name__ == "__main__":
    if "--redraw" in sys.argv:
        for path, drawn in pictures_in_docs():
            path.write_text(drawn)
    else:
        unittest.main(argv=sys.argv[:1])
