"""usage: tidy.py BUILD_DIRECTORY [FILE...]

Runs clang-tidy on the C and C++ files, once for each set of macros that a file is built with.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]


def output_of(*command):
    return subprocess.check_output(command, cwd=TOP, text=True).splitlines()


def flag_sets(build):
    """For each file that Meson builds, its distinct lists of flags."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-MD")]
        macros = frozenset(flag for flag in flags if flag.startswith("-D"))
        found.setdefault((build / entry["file"]).resolve(), {})[macros] = flags
    return {source: list(by_macros.values()) for source, by_macros in found.items()}


def commands(build, sources):
    built = flag_sets(build)
    common = [f"-I{TOP}/include", f"-I{TOP}/tests", "-Wall", "-Wextra"]
    fortran_headers = ["-idirafter", *output_of("gfortran", "-print-file-name=include")]
    for source in sources:
        if source.suffix == ".cpp":
            # Version 14 cannot read <mdspan>.
            yield ["clang-tidy-19", source, "--", "-std=c++23", "-stdlib=libc++", *common]
        else:
            for flags in built.get(source, [["-std=c11", *common, *fortran_headers]]):
                yield ["clang-tidy-14", source, "--", *flags]


def main():
    build = Path(sys.argv[1]).resolve()
    sources = [TOP / name for name in sys.argv[2:] or output_of("git", "ls-files", "*.c", "*.cpp")]

    def passes(command):
        result = subprocess.run(command, cwd=build, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, commands(build, sources)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
