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
    return [cell for row in re.findall(r"\|(.*)", text) for cell in row.split()]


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
                self.check_picture(output(arguments), parent, view)

    def check_picture(self, text, parent, view):
        users = collections.Counter(view.values())
        expected = [
            "-" if not users[offset] else f"{offset}*" if users[offset] > 1 else str(offset)
            for offset in [*parent.values(), *view.values()]
        ]
        self.assertEqual(grid_cells(text), expected)
        strip = strip_cells(text)
        self.assertEqual(list(strip), list(range(max(parent.values()) + 1)))
        for offset, label in strip.items():
            if users[offset]:
                self.assertEqual(view[tuple(map(int, label.rstrip("*").split(",")))], offset)
                self.assertEqual(label.endswith("*"), users[offset] > 1)
            else:
                self.assertEqual(label, "-" if offset in parent.values() else "_")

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
        self.assertEqual(*(set(re.findall(r"--[a-z]+", text)) for text in (man, summary)))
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
