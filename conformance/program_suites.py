"""Finds the programs of PolyBench/GPU and of NVIDIA's cuda-samples, in a folder that holds one of them."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

# CUDA 13 has dropped a name that PolyBench uses.
NVCC = ("nvcc", "-arch=native", "-w", "-DcudaThreadSynchronize=cudaDeviceSynchronize")
_SOURCE = re.compile(r"[\w./-]+\.(?:cu|cpp|c)\b")
_SIZE_MACRO = re.compile(r"#\s*define\s+(N[A-Z]?|M|TSTEPS|TMAX)\s+(\d+)")


class Program(NamedTuple):
    name: str
    folder: Path
    files: list[Path]
    flags: list[str]

    @property
    def words(self):
        return [*map(str, self.files), *self.flags]


def polybench(root, size=None):
    """With a size, no dimension is larger, in the programs that let a macro say so."""
    programs = []
    for file in sorted(root.glob("CUDA/*/*.cu")):
        header = file.with_suffix(".cuh")
        sizes = {}
        if size and header.exists():
            # Defining N turns all the defaults off.
            defaults = _SIZE_MACRO.findall(header.read_text())
            sizes = {"N": size} | {name: min(size, int(default)) for name, default in defaults}
        flags = ["-O3", *(f"-D{name}={value}" for name, value in sizes.items())]
        programs.append(Program(file.parent.name, file.parent, [file], flags))
    return programs


def sample_flags(root, folder):
    folders = [root / "Common", folder, folder / "inc", folder.parent / "inc"]
    return [f"-I{each}" for each in folders if each.is_dir()]


def samples(root):
    """Those that have a .cu file, with the files that their CMakeLists.txt names."""
    programs = []
    for recipe in sorted(root.glob("Samples/[0-6]*/*/CMakeLists.txt")):
        folder, target = recipe.parent, re.search(r"add_executable\((.*?)\)", recipe.read_text(), re.DOTALL)
        files = [folder / name for name in _SOURCE.findall(target[1] if target else "")]
        if any(file.suffix == ".cu" for file in files) or folder.name == "deviceQuery":
            programs.append(Program(folder.name, folder, files, sample_flags(root, folder)))
    return programs


def programs_in(root, only="", size=None):
    """Those whose names hold the pattern `only`."""
    root = Path(root).resolve()
    programs = polybench(root, size) or samples(root)
    if not programs:
        sys.exit(f"{root} holds neither PolyBench/GPU nor cuda-samples.")
    return [each for each in programs if re.search(only, each.name)]
