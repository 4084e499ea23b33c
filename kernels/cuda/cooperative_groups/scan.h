// Prefix sums across a tile or a coalesced group, and the operations that they and reduce() take.
#pragma once

#include "../cooperative_groups.h"

// clang-format off
namespace cooperative_groups
{
#define BE_OPERATION(name, value) \
    template <class T> struct name { BE_INLINE T operator()(T a, T b) const { return value; } };
BE_OPERATION(plus, a + b)
BE_OPERATION(less, b < a ? b : a) // unlike std::less, it gives the lesser value
BE_OPERATION(greater, a < b ? b : a)
BE_OPERATION(bit_and, a & b) BE_OPERATION(bit_or, a | b) BE_OPERATION(bit_xor, a ^ b)
#undef BE_OPERATION

template <class Group, class T, class Operation = plus<T>>
BE_INLINE T inclusive_scan(const Group &group, T value, Operation operation = {})
{
    for (unsigned step = 1; step < group.size(); step *= 2) {
        T earlier = group.shfl_up(value, step);
        if (group.thread_rank() >= step)
            value = operation(earlier, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
BE_INLINE T exclusive_scan(const Group &group, T value, Operation operation = {})
{
    T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() == 0 ? T{} : earlier;
}
} // namespace cooperative_groups
// clang-format on
