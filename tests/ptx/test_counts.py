"""Sectors, passes and steps, against counts made from the addresses with sets."""

import random
from array import array
from collections import Counter

import pytest

from .runner import HEADER, launch

ELEMENTS = 1024
IDLE = 2**32 - 1
LOADS = {1: "u8 r0", 2: "u16 r0", 4: "u32 r0", 8: "v2.u32 {r0, r1}", 16: "v4.u32 {r0, r1, r2, r3}"}


def gather(width):
    """Each thread that is not idle loads one element, from global and shared memory."""
    return f"""{HEADER}.entry main(.param .u64 indices, .param .u64 values) {{
    .reg .b32 r<4>, index; .reg .b64 x; .reg .pred p; .shared .align 16 .b8 tile[{16 * ELEMENTS}];
    .loc 1 1 1
    mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %tid.x; mad.lo.u32 r0, r0, r1, r2;
    ld.param.u64 x, [indices]; mad.wide.u32 x, r0, 4, x; ld.u32 index, [x];
    setp.eq.u32 p, index, {IDLE}; @p bra done;
    .loc 1 2 1
    ld.param.u64 x, [values]; mad.wide.u32 x, index, {width}, x; ld.global.{LOADS[width]}, [x];
    .loc 1 3 1
    mov.u64 x, tile; mad.wide.u32 x, index, {width}, x; ld.shared.{LOADS[width]}, [x];
    .loc 1 4 1
    done: ret; }}
    .file 1 "gather.cu"
    """


def random_warp(rng):
    first, stride, spread = (
        rng.randrange(30),
        rng.choice([0, 1, 1, 2, 3, 8, 32]),
        rng.choice([1, 9]),
    )
    lanes = [(first + stride * lane + rng.randrange(spread)) % ELEMENTS for lane in range(32)]
    if rng.random() < 0.3:
        rng.shuffle(lanes)
    idle = rng.choice([0, 0, 0.5, 0.97])
    return [IDLE if rng.random() < idle else index for index in lanes]


def bytes_of(indices, width):
    return {index * width + byte for index in indices if index != IDLE for byte in range(width)}


def passes_of(warp, width):
    together = min(32, 128 // width)
    for first in range(0, 32, together):
        if words := {byte // 4 for byte in bytes_of(warp[first : first + together], width)}:
            yield max(Counter(word % 32 for word in words).values())


@pytest.mark.parametrize("width", LOADS)
@pytest.mark.parametrize("host_threads", [1, 3])
def test_requests_cost_what_their_addresses_say(simulator, width, host_threads):
    rng = random.Random(width)
    warps = [random_warp(rng) for _ in range(3 * 43)]
    arguments = array("I", sum(warps, [])).tobytes(), bytes(16 * ELEMENTS)
    settings = {"grid": 43, "block": 96, "counts": True, "host_threads": host_threads}
    [outcome] = simulator.run(gather(width), [launch("main", *arguments, **settings)])

    touched = [bytes_of(warp, width) for warp in warps if set(warp) != {IDLE}]
    passes = [each for warp in warps for each in passes_of(warp, width)]
    _, in_global, in_shared, end = outcome.lines
    assert in_global.requests == in_shared.shared_requests == in_shared.shared_loads == len(touched)
    assert in_global.sectors == sum(len({byte // 32 for byte in each}) for each in touched)
    assert in_global.least_sectors == sum(-(-len(each) // 32) for each in touched)
    assert (in_shared.passes, in_shared.least_passes) == (sum(passes), len(passes))
    assert in_global.steps == 3 * len(touched)
    assert in_global.active_lanes == 3 * sum(index != IDLE for warp in warps for index in warp)
    assert (end.steps, end.active_lanes) == (len(warps), 32 * len(warps))
    assert outcome.total.sectors == in_global.sectors + 4 * len(warps)


def test_barriers_shuffles_and_atomics_are_counted_by_block_warp_and_thread(simulator):
    ptx = f"""{HEADER}.entry main(.param .u64 sum) {{
    .reg .b32 r; .reg .b64 x; .shared .u32 ours;
    ld.param.u64 x, [sum]; bar.sync 0; shfl.sync.idx.b32 r, 1, 0, 31, -1; bar.sync 0;
    red.add.u32 [x], r; red.shared.add.u32 [ours], 1; red.shared.add.u32 [ours], 1; }}"""
    [outcome] = simulator.run(ptx, [launch("main", bytes(4), grid=5, block=70, counts=True)])
    total = outcome.total
    assert (total.barriers, total.shuffles) == (2 * 5, 3 * 5)
    assert (total.global_atomics, total.shared_atomics, total.requests) == (350, 700, 0)
