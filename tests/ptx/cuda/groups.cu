// Cooperative groups. test_cuda_programs.py explains TEST.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

// Each member ends with the sum of the group's values.
__device__ int add_up(cg::thread_group group, int *space, int value)
{
    space[group.thread_rank()] = value;
    group.sync();
    int sum = 0;
    for (int i = 0; i < group.size(); i++)
        sum += space[i];
    cg::sync(group);
    return sum;
}

TEST(blocks_and_any_group)
{
    __shared__ int space[THREADS];
    cg::thread_block block = cg::this_thread_block();
    assert(block.thread_rank() == t && block.size() == THREADS && block.num_threads() == THREADS);
    assert(block.group_index().y == blockIdx.y && block.thread_index().z == t / 40);
    assert(block.dim_threads().y == 5 && cg::this_thread().size() == 1);
    assert(add_up(block, space, t) == 3160);
    assert(add_up(cg::tiled_partition(block, 8), space + t / 8 * 8, t) == t / 8 * 64 + 28);
    block.sync();
    assert(add_up(cg::tiled_partition<4>(block), space + t / 4 * 4, t) == t / 4 * 16 + 6);
}

template <class Group> __device__ void talk(const Group &group, int rank, int size)
{
    assert(group.thread_rank() == rank && group.size() == size);
    assert(group.shfl(rank * 1.5, size - 1) == (size - 1) * 1.5);
    assert(group.shfl(make_int3(0, 1, rank), 0).z == 0);
    int before = group.shfl_up(rank, 1), after = group.shfl_down(rank, 2);
    assert((rank < 1 || before == rank - 1) && (rank + 2 >= size || after == rank + 2));
    unsigned all = ~0U >> (32 - size);
    assert(group.ballot(rank % 2) == (0xaaaaaaaa & all));
    assert(group.any(rank == size - 1) && !group.all(rank));
    assert(group.match_any(rank % 2) == (0x55555555U << rank % 2 & all));

    assert(cg::reduce(group, rank + 1, cg::plus<int>()) == size * (size + 1) / 2);
    assert(cg::reduce(group, 0.5f - rank, cg::less<float>()) == 1.5f - size);
    assert(cg::reduce(group, rank - 3LL, cg::greater<long long>()) == size - 4);
    assert(cg::reduce(group, 1U << rank, cg::bit_or<unsigned>()) == all);
    assert(cg::inclusive_scan(group, rank + 1) == (rank + 1) * (rank + 2) / 2);
    assert(cg::exclusive_scan(group, rank + 1.0) == rank * (rank + 1) / 2);
    assert(cg::inclusive_scan(group, 1U << rank, cg::bit_xor<unsigned>()) == ~0U >> (31 - rank));
}

TEST(tiles)
{
    auto sixteen = cg::tiled_partition<16>(cg::this_thread_block());
    cg::thread_block_tile<4> four = cg::tiled_partition<4>(sixteen);
    assert(sixteen.meta_group_rank() == t / 16 && sixteen.meta_group_size() == 5);
    assert(four.meta_group_rank() == t % 16 / 4 && four.meta_group_size() == 4);
    assert(four.shfl_xor(t, 3) == (t ^ 3));
    talk(sixteen, t % 16, 16);
    if (t / 4 % 3)
        talk(four, t % 4, 4);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    if (t < 64)
        talk(warp, t % 32, 32);
}

TEST(coalesced_groups)
{
    if (t % 32 % 3 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        int rank = t % 32 / 3, size = t < 64 ? 11 : 6;
        talk(active, rank, size);
        talk(cg::tiled_partition(active, 4), rank % 4, min(4, size - rank / 4 * 4));
    }
}

TEST(partitions_by_value)
{
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    int rank = t % 16;
    talk(cg::labeled_partition(tile, rank % 3), rank / 3, rank % 3 ? 5 : 6);
    talk(cg::binary_partition(tile, rank < 5), rank < 5 ? rank : rank - 5, rank < 5 ? 5 : 11);
}

__device__ int ring[BLOCKS * THREADS];

TEST(grid)
{
    cg::grid_group grid = cg::this_grid();
    int rank = blockIdx.y * THREADS + t, size = BLOCKS * THREADS, value = rank;
    assert(grid.is_valid() && grid.thread_rank() == rank && grid.size() == size);
    assert(grid.block_rank() == blockIdx.y && grid.num_blocks() == BLOCKS);
    for (int round = 0; round < 3; round++) {
        ring[rank] = value;
        grid.sync();
        value = ring[(rank + 101) % size];
        cg::sync(grid);
    }
    assert(value == (rank + 303) % size);
}
