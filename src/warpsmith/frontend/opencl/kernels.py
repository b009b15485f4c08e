"""Gives OpenCL's kernels the form of CUDA's, so that any CUDA driver code can launch them."""

from warpsmith.base.errors import CompileError
from warpsmith.ir import debuginfo
from warpsmith.ir.builder import Builder
from warpsmith.ir.instructions import Block
from warpsmith.ir.model import KERNEL, Function, Module, Variable
from warpsmith.ir.signature import LOCAL_ALIGNMENT
from warpsmith.ir.types import I8, I32, I64, ArrayType, Space

# Clang makes a kernel a wrapper around a function with this prefix, which other kernels call.
_BODY_PREFIX = "__clang_ocl_kern_imp_"
_LOCAL_MEMORY = "__opencl_local_memory"
# How kernel_arg_addr_space numbers them.
_CONSTANT, _LOCAL = 2, 3
_SUB_GROUP_SIZE = 32


def settle_kernels(module: Module, *, is_linked: bool) -> None:
    called = {name for each in module.definitions if not each.is_kernel for name in each.references()}
    for kernel in module.kernels:
        _check_sub_group_size(kernel)
        spaces, required = (
            _numbers(kernel, key) for key in ("kernel_arg_addr_space", "reqd_work_group_size")
        )
        kernel = _unwrap(kernel, is_linked or _BODY_PREFIX + kernel.name in called)
        if required:
            kernel.set_attribute("nvvm.reqntid", ",".join(map(str, required)))
        for index, space in enumerate(spaces):
            if space == _LOCAL:
                _back_with_shared_memory(kernel, index)
            elif space == _CONSTANT:
                # Nothing writes it during a launch, so the GPU may use its read-only cache.
                kernel.parameters[index].attributes += ("noalias", "readonly")
    for function in module.functions.values():
        function.metadata = {kind: node for kind, node in function.metadata.items() if kind == "dbg"}


def _numbers(kernel: Function, key: str) -> list[int]:
    return [int(item.split()[1]) for item in debuginfo.items(kernel.module, kernel.metadata.get(key, ""))]


def _check_sub_group_size(kernel: Function) -> None:
    for size in _numbers(kernel, "intel_reqd_sub_group_size"):
        if size != _SUB_GROUP_SIZE:
            raise CompileError(
                f"{debuginfo.where(kernel)}: kernel '{kernel.name}' has intel_reqd_sub_group_size({size}), but "
                f"sub-groups always have {_SUB_GROUP_SIZE} work-items. Write it for get_sub_group_size()."
            )


def _unwrap(kernel: Function, is_called: bool) -> Function:
    """Lets a kernel's body take the wrapper's place, unless something else may call it."""
    module = kernel.module
    body = module.functions[_BODY_PREFIX + kernel.name]
    if is_called:
        body.force_inline()
        return kernel
    del module.functions[body.name]
    body.name, body.convention = kernel.name, KERNEL
    module.functions[kernel.name] = body
    return body


def _back_with_shared_memory(kernel: Function, index: int) -> None:
    """Replaces a __local pointer with its offset in the launch's dynamic shared memory."""
    # The largest type, long16, is aligned to 128 bytes.
    memory = Variable(_LOCAL_MEMORY, ArrayType(0, I8), space=Space.SHARED, align=128)
    kernel.module.variables.setdefault(_LOCAL_MEMORY, memory)
    parameter = kernel.parameters[index]
    parameter.type, parameter.attributes = I32, ("noundef",)
    builder = Builder(kernel, Block(""))
    # The mask tells LLVM of the alignment, which lets it merge neighbouring accesses.
    offset = builder.resize(builder.binary("and", parameter.value, -LOCAL_ALIGNMENT), I64)
    kernel.replace_uses({parameter.name: builder.offset(builder.generic(memory.address), offset)})
    instructions = kernel.blocks[0].instructions
    first = next(position for position, each in enumerate(instructions) if each.opcode != "alloca")
    instructions[first:first] = builder.block.instructions
