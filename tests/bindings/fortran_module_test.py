"""usage: fortran_module_test.py HEADER MODULE

The Fortran module must declare each constant, struct and function as the C header does. gfortran
translates the module back to C, and both sides are reduced to names and ways of passing.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

KINDS = {"void": "void", "bool": "bool", "_Bool": "bool"}
KINDS |= dict.fromkeys(["long", "size_t", "int64_t", "uint64_t"], "wide")


def reduced(declaration):
    """`const int64_t *extents` becomes `pointer extents`, and an enumeration is an `int`."""
    words = re.findall(r"\w+", re.sub(r"\[.*", "", declaration))
    kind = "pointer" if "*" in declaration else KINDS.get(words[0], "int")
    return f"{kind} {words[-1]}{'[]' if '[' in declaration else ''}"


def declarations(c_source):
    code = re.sub(r"/\*.*?\*/|^#[^\n]*|MDL_API ", "", c_source, flags=re.DOTALL | re.MULTILINE)
    code = re.sub(r"\(\*(\w+)\)\([^()]*\)", r"*\1", code)  # A callback is a pointer.
    for name, body in re.findall(r"typedef struct (mdl_\w+) \{(.*?);\s*\}", code, re.DOTALL):
        yield f"struct {name} {{{', '.join(map(reduced, body.split(';')))}}}"
    for head, parameters in re.findall(r"^([\w *]+mdl_\w+) ?\(([^()]*)\);", code, re.MULTILINE):
        listed = [reduced(p) for p in parameters.split(",") if p not in ("", "void")]
        yield f"{reduced(head)}({', '.join(listed)})"


def constants(source):
    for name, value in re.findall(r"(MDL_(?!VERSION)\w+)(?: = | +)(-?\d+)\b", source):
        yield f"{name.replace('MDL_LAYOUT_', 'MDL_KIND_')} = {value}"


def main():
    if not shutil.which("gfortran"):
        return 77
    header, module = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory:
        # gfortran cannot print assumed types, which only the descriptor calls have.
        Path(directory, module.name).write_text(
            module.read_text().replace("type(*)", "integer(c_int)")
        )
        command = ["gfortran", "-fsyntax-only", "-fc-prototypes", module.name]
        prototypes = subprocess.check_output(command, cwd=directory, text=True)
    wanted = {*declarations(header.read_text()), *constants(header.read_text())}
    found = {*declarations(prototypes), *constants(module.read_text())}
    for declaration in sorted(wanted - found):
        print(f"{module.name} lacks or contradicts: {declaration}")
    print(f"{len(wanted & found)} declarations agree")
    return 0 if wanted and wanted <= found else 1


if __name__ == "__main__":
    sys.exit(main())
