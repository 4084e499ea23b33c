"""Tries a CUDA expression on many operands, with a kernel for each expression."""

from array import array

from .forms import choose_cases
from .operands import Integer
from .runner import launch

BOOL, S8, U8 = Integer("u1", register=8), Integer("s8", register=8), Integer("u8", register=8)
TYPES = {
    **{"s16": "short", "s32": "int", "s64": "long long"},
    **{"u16": "unsigned short", "u32": "unsigned", "u64": "unsigned long long"},
    **{"f32": "float", "f64": "double", "f16": "half", "f16x2": "half2"},
    **{"bf16": "nv_bfloat16", "bf16x2": "nv_bfloat162"},
}
# The result keeps its own type, so a wrong one shows in its bits.
PRELUDE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __device__ T get(const size_t *in, int operand)
{ return *(const T *)&in[operand * blockDim.x + threadIdx.x]; }
template <class T> __device__ void put(size_t *out, T value) { *(T *)&out[threadIdx.x] = value; }
"""


class Call:
    """`code` is a function's name, or an expression in a, b, c and d, which may use the spare
    variables `whole` (an int) and `x` and `y` (of a's type).

    `answer` takes the operands' values. It gives None where CUDA leaves the result open.
    """

    def __init__(self, code, result, operands, answer, cases=60):
        self.names = "abcd"[: len(operands)]
        self.code = f"{code}({', '.join(self.names)})" if code.isidentifier() else code
        self.result, self.operands = result, operands
        _, self.values, self.data = choose_cases(tuple(operands), cases)
        self.answer, self.answers = answer, None

    def kernel(self, name):
        reads = "".join(
            f"auto {letter} = get<{TYPES[kind.name]}>(in, {i}); "
            for i, (letter, kind) in enumerate(zip(self.names, self.operands))
        )
        return (
            f'extern "C" __global__ void {name}(size_t *out, const size_t *in) '
            f"{{ {reads}int whole; decltype(a) x, y; put(out, ({self.code})); }}\n"
        )

    def first_fault(self, outcome):
        if outcome.status != "ok" or outcome.findings:
            return f"{self.code}: {outcome.message} {outcome.findings}"
        self.answers = self.answers or [self.answer(*values) for values in self.values]
        for values, bits, answer in zip(
            self.values, array("Q", outcome.arguments[0]), self.answers
        ):
            if bits >> self.result.register or not self.result.agrees(bits, answer):
                kinds = [kind.name for kind in self.operands]
                return f"{self.code} of {kinds} {values}: {self.result.decode(bits)}, not {answer}"
        return None


def faults_of(simulator, compiler, calls):
    text = PRELUDE + "".join(call.kernel(f"call_{i}") for i, call in enumerate(calls))
    launches = [
        launch(
            f"call_{i}", bytes(8 * len(call.values)), call.data, block=len(call.values), checks=True
        )
        for i, call in enumerate(calls)
    ]
    outcomes = simulator.attempt(compiler.compile(simulator, text), launches)
    return "\n".join(filter(None, map(Call.first_fault, calls, outcomes)))
