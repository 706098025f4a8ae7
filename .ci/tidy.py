"""usage: tidy.py BUILD_DIRECTORY... [FILE...]

Runs clang-tidy on the named C and C++ files, or on all of them. A file gets the flags that the
builds give it, and is checked once for each instruction set or DLPack version that it is built for.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]


def output_of(*command):
    return subprocess.check_output(command, cwd=TOP, text=True).splitlines()


def flag_lists(builds):
    """For each file that Meson builds, the flags of each of its variants."""
    found = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            flags = [f"-working-directory={build}", *words[1 : words.index("-MD")]]
            variant = tuple(re.findall(r"-DTIER_\w+|-isystem \S+/clients/", entry["command"]))
            found.setdefault((build / entry["file"]).resolve(), {})[variant] = flags
    return {source: list(variants.values()) for source, variants in found.items()}


def commands(builds, sources):
    built = flag_lists(builds)
    common = [f"-I{TOP}/{folder}" for folder in ("include", "tests", "tests/cross")]
    common += ["-Wall", "-Wextra"]
    fortran_headers = ["-idirafter", *output_of("gfortran", "-print-file-name=include")]
    for source in sources:
        if source.suffix == ".cpp":
            yield ["clang-tidy-22", source, "--", "-std=c++23", "-stdlib=libc++", *common]
        else:
            for flags in built.get(source, [["-std=c23", *common, *fortran_headers]]):
                # The analyzer takes most of the time, so it follows the kernels in one tier only.
                is_repeat = any(re.fullmatch(r"-DTIER_(scalar|sse2|avx512)", f) for f in flags)
                fewer = ["--checks=-clang-analyzer-*"] if is_repeat else []
                yield ["clang-tidy-22", *fewer, source, "--", *flags]


def findings(command):
    # The analyzer's deep mode takes several times as long as everything else together.
    command = [*command, "-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return (result.stdout or result.stderr or f"{command} failed") if result.returncode else ""


def main():
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    builds = [path for path in paths if path.is_dir()]
    sources = [path for path in paths if path not in builds]
    sources = sources or [TOP / name for name in output_of("git", "ls-files", "*.c", "*.cpp")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        report = "".join(dict.fromkeys(pool.map(findings, commands(builds, sources))))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
