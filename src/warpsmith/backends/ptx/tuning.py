"""Settings that steer the speed of the PTX and not its meaning."""

from warpsmith.base.options import Options
from warpsmith.ir import debuginfo
from warpsmith.ir.llvm import Unrolling
from warpsmith.ir.model import Module

UNROLLING = Unrolling(whole=1200, partial=600)
"""Far above LLVM's own limits, since independent work within a thread hides a GPU's latencies."""
UNROLLING_AGAIN = Unrolling(whole=4000, partial=100, counting=40)
"""For a specialised kernel, whose loops have been unrolled once. Grid-stride loops now have a known step."""
_FREE = '!{!"warpsmith.loop.free"}'


def tune(module: Module, options: Options) -> None:
    for kernel in module.kernels:
        # As with nvcc, launch bounds win over -maxrregcount.
        is_bounded = any(kernel.attribute(f"nvvm.{key}") for key in ("maxntid", "reqntid", "maxnreg"))
        if options.max_registers and not is_bounded:
            kernel.set_attribute("nvvm.maxnreg", str(options.max_registers))


def mark_free_loops(module: Module) -> None:
    """Marks the user's loops whose unrolling no pragma settles. The mark outlives optimisation."""
    mark = module.add_node(_FREE)
    for name in debuginfo.loops(module):
        members = debuginfo.items(module, name)
        has_pragma = any(module.nodes.get(each, "").startswith('!{!"llvm.loop.unroll.') for each in members)
        if not has_pragma and any(debuginfo.is_location(module, each) for each in members):
            module.nodes[name] = f"distinct !{{{', '.join([*members, mark])}}}"


def release_loops(module: Module) -> None:
    """LLVM marks each loop that it has unrolled, and its remainder, as final. The driver may still do better."""
    for function in module.definitions:
        for block in function.blocks if function.mentions("!llvm.loop") else ():
            if loop := block.terminator.metadata.get("llvm.loop"):
                is_remainder = ".epil" in block.label or ".prol" in block.label
                if is_remainder or _FREE in map(module.nodes.get, debuginfo.items(module, loop)):
                    del block.terminator.metadata["llvm.loop"]
