"""usage: check_code.py BUILD_DIRECTORY

Checks the C, C++, Fortran and Rust blocks of README.md and docs/*.md. A whole program is built and
run, and a `text` block right after it must be its output. Any other block must be consecutive
lines, indentation aside, of a file in examples/ that a test runs. If none does, for want of a
toolchain, the block counts as skipped.
"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SKIPPED = 77
LANGUAGES = {
    "c": (".c", r"^int main\("),
    "cpp": (".cpp", r"^int main\("),
    "c++": (".cpp", r"^int main\("),
    "fortran": (".f90", r"^program "),
    "rust": (".rs", r"^fn main\("),
}
BLOCK = re.compile(
    r"^ *```(?P<language>\S*)[^\n]*\n(?P<code>.*?)^ *```\n(?:\s*^```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)


def without_indentation(text):
    return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"


def tested_examples(build):
    """The files in examples/ that a test names, or that go into a program that a test names."""
    tests = json.loads((build / "meson-info/intro-tests.json").read_text())
    named = {(build / word).resolve() for test in tests for word in test["cmd"]}
    for target in json.loads((build / "meson-info/intro-targets.json").read_text()):
        if Path(target["filename"][0]).resolve() in named:
            for part in target["target_sources"]:
                named.update(Path(source).resolve() for source in part.get("sources", []))
    return [path for path in (TOP / "examples").rglob("*") if path in named]


def run(code, suffix):
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "example" + suffix)
        source.write_text(code)
        command = [TOP / "tests/installed/run_program.sh", source]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def verdict(block, examples):
    suffix, entry_point = LANGUAGES[block["language"].lower()]
    code = textwrap.dedent(block["code"])
    if not re.search(entry_point, code, re.MULTILINE):
        excerpt = without_indentation(code)
        files = (path for path in (TOP / "examples").rglob("*.*") if path.suffix != ".pyc")
        sources = {path for path in files if excerpt in without_indentation(path.read_text())}
        if sources:
            return "ok" if sources.intersection(examples) else "skipped"
        return "neither a whole program nor an excerpt of an example"
    result = run(code, suffix)
    if result.returncode != 0:
        return "skipped" if result.returncode == SKIPPED else "the program failed"
    if block["output"] not in (None, result.stdout):
        return f"the program printed this instead:\n{result.stdout}"
    return "ok"


def main():
    examples = tested_examples(Path(sys.argv[1]))
    verdicts = set()
    for page in [*TOP.glob("README.md"), *sorted(TOP.glob("docs/*.md"))]:
        text = page.read_text()
        for block in BLOCK.finditer(text):
            if block["language"].lower() in LANGUAGES:
                result = verdict(block, examples)
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page.relative_to(TOP)}:{line}: {result}")
                verdicts.add(result)
    if not verdicts or verdicts - {"ok", "skipped"}:
        return 1
    return SKIPPED if "skipped" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
