"""Short vectors as values in numba code, for loops that its compiler does not vectorise.

`load` gives a vector; arithmetic, comparisons, `min` and `max` then work lane by lane, and a
number on either side is spread over the lanes. LLVM maps them to whatever registers the processor
has. Offsets count elements from the start of a C-ordered array and are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16
CACHE_LINE = 64

# numba's annotation would have callers pass the typing context.
intrinsic: Any = extending.intrinsic


def padded(count: int, width: int = WIDTH) -> int:
    return -(-count // width) * width


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """Zeros that start on a cache line: a load that straddles two takes twice as long."""
    size = math.prod(shape if isinstance(shape, tuple) else [shape]) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _spread(context: Any, builder: Any, value: Any, given: types.Type, kind: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    empty = context.get_value_type(kind)(ir.Undefined)
    number = context.cast(builder, value, given, kind.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), kind.width)(None))


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    kind = _lanes_among(*kinds)
    return [_spread(context, builder, *pair, kind) for pair in zip(values, kinds, strict=True)]


def _lanes_among(*kinds: types.Type) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(kind).as_pointer())


def _call(builder: Any, name: str, result: ir.Type, args: list[Any], **options: Any) -> Any:
    vector = args[-1].type
    function = get_or_insert_function(
        builder.module,
        ir.FunctionType(result, [arg.type for arg in args]),
        f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}",
    )
    return builder.call(function, args, **options)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` elements from `offset` on. The width must be a constant."""
    if not isinstance(width, types.IntegerLiteral) or array.layout != "C":
        return None
    kind = Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, kind), align=4)

    return kind(array, types.intp, width), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    if array.dtype != value.dtype or array.layout != "C":
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, value), align=4)

    return types.none(array, types.intp, value), emit


@intrinsic(prefer_literal=True)
def full(typing: Any, array: Any, value: Any, width: Any) -> Any:
    """`width` copies of a number, in the array's type."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(context, builder, args[1], array.dtype, kind)

    return kind(array, array.dtype, width), emit


@intrinsic(prefer_literal=True)
def lane_numbers(typing: Any, array: Any, width: Any) -> Any:
    """0, 1, 2 and so on, in the array's type."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_value_type(kind)([float(lane) for lane in range(kind.width)])

    return kind(array, width), emit


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = _operands(context, builder, signature.args, args)
        return _call(builder, "fmuladd", values[0].type, values)

    return _lanes_among(a, b, c)(a, b, c), emit


@intrinsic
def where(typing: Any, condition: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], *_operands(context, builder, signature.args[1:], args[1:]))

    return _lanes_among(a, b)(condition, a, b), emit


@intrinsic
def transpose(typing: Any, square: Any) -> Any:
    """Transpose WIDTH × WIDTH elements in place, by interleaving their halves again and again."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = _address(context, builder, signature, [*args, ir.IntType(64)(0)], kind)
        places = [builder.gep(first, [ir.IntType(64)(line)]) for line in range(WIDTH)]
        lines, half = [builder.load(place, align=4) for place in places], WIDTH // 2
        masks = [
            ir.VectorType(ir.IntType(32), WIDTH)(
                [at + i // 2 + i % 2 * WIDTH for i in range(WIDTH)]
            )
            for at in (0, half)
        ]
        for _ in range(half.bit_length()):
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in masks]
        for line, place in zip(lines, places, strict=True):
            builder.store(line, place, align=4)

    kind = Lanes(square.dtype, WIDTH)
    return types.none(square), emit


def _reduction(name: str) -> Any:
    def reduce(typing: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            element = args[0].type.element
            start = [element(0)] if name == "fadd" else []
            flags = ("nnan", "nsz", "reassoc")
            return _call(builder, f"vector.reduce.{name}", element, [*start, *args], fastmath=flags)

        return value.dtype(value), emit

    return intrinsic(reduce)


highest, lowest, total = _reduction("fmax"), _reduction("fmin"), _reduction("fadd")


def _define(function: Callable[..., Any], build: Callable[..., Any], compares: bool) -> None:
    @type_callable(function)
    def typing(context: Any) -> Any:
        def result(a: Any, b: Any) -> Any:
            kind = _lanes_among(a, b)
            return Lanes(types.boolean, kind.width) if kind and compares else kind

        return result

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, *_operands(context, builder, signature.args, args))

    for pair in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *pair)(emit)


def _compare(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _pick(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


_define(operator.add, ir.IRBuilder.fadd, False)
_define(operator.sub, ir.IRBuilder.fsub, False)
_define(operator.mul, ir.IRBuilder.fmul, False)
_define(operator.truediv, ir.IRBuilder.fdiv, False)
# If either side is NaN, these give the second.
_define(max, _pick(">"), False)
_define(min, _pick("<"), False)
_define(operator.lt, _compare("<"), True)
_define(operator.gt, _compare(">"), True)
_define(operator.ge, _compare(">="), True)
_define(operator.eq, _compare("=="), True)
