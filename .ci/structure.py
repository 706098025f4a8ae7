"""Checks two rules of docs/architecture.md: includes run one way, and a layout keeps to itself."""

import re
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
LAYERS = "base", "kernels", "shape", "move", "mapping", "layout", "view", "copy"
LIBRARY = [f"src/{name}" for name in LAYERS]
# Each folder, and those whose headers it may include. The last three have the public header alone.
MAY_INCLUDE = {folder: LIBRARY[: k + 1] for k, folder in enumerate(LIBRARY)} | {
    "src/picture": ["src/picture"],
    "src/tool": ["src/picture", "src/tool"],
    "bindings/python/src": ["src/picture", "bindings/python/src"],
}
# The layouts themselves, and the rules that say which kind a view has.
MAY_KNOW_KINDS = ["src/layout/"]

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*)[">]')
FAMILY_FOLDER = re.compile(r"layout/\w+/")
A_KIND = r"(?:mdl_kind\([^()]*(?:\([^()]*\))?\)|[\w>.-]*(?:table|layout|family)(?:->|\.)kind\b)"
KNOWS_A_KIND = re.compile(
    rf"\bMDL_LAYOUT_(?!NONE\b)[A-Z]|{A_KIND} *[=!<>]=|[=!]= *{A_KIND}|switch *\({A_KIND}"
)


def folder_of(header, includer):
    """The folder that holds an included file, or None for a header from outside src."""
    for base in includer.parent, TOP / "src", TOP / "src/picture":
        if (base / header).is_file():
            path = (base / header).resolve()
            return next((name for name in MAY_INCLUDE if path.is_relative_to(TOP / name)), None)
    return None


def findings(folder, path):
    name = path.relative_to(TOP).as_posix()
    code = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text())
    for number, line in enumerate(code.splitlines(), 1):
        included = INCLUDE.match(line)
        if included and folder_of(included[1], path) not in (None, *MAY_INCLUDE[folder]):
            yield f"{name}:{number}: {folder} may not include {included[1]}"
        private = included and FAMILY_FOLDER.match(included[1])
        if private and not name.startswith(f"src/{private[0]}"):
            yield f"{name}:{number}: {included[1]} is private to its family"
        if KNOWS_A_KIND.search(line) and not name.startswith(tuple(MAY_KNOW_KINDS)):
            yield f"{name}:{number}: ask the layout's table, not its kind: {line.strip()}"


def main():
    folders = (f"src/{path.name}" for path in (TOP / "src").iterdir() if path.is_dir())
    report = [f"{name} has no place in the tree" for name in folders if name not in MAY_INCLUDE]
    for folder in MAY_INCLUDE:
        for path in sorted((TOP / folder).rglob("*.[ch]")):
            report += findings(folder, path)
    for finding in report:
        print(finding)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
