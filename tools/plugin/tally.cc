// Plays a warp's threads back in step, and prices each request as NVIDIA's hardware does.
#include "tools/plugin/history.h"

#include <algorithm>
#include <array>

namespace
{

constexpr uint32_t finished = UINT32_MAX; // the rank of a thread with nothing left to run

bool is_active(uint32_t lanes, size_t lane)
{
    return (lanes >> lane & 1) != 0;
}

// The different units of `unit` bytes that the lanes [first, first + count) ask for.
std::vector<uint64_t> units(const Request &request, uint64_t unit, size_t first = 0,
                            size_t count = BE_WARP)
{
    std::vector<uint64_t> found;
    for (size_t lane = first; lane < first + count; lane++) {
        uint64_t start = request.address[lane];
        uint64_t last = (start + request.width - 1) / unit;
        for (uint64_t at = start / unit; is_active(request.lanes, lane) && at <= last; at++)
            found.push_back(at);
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

void price_global(Request &request)
{
    size_t bytes = units(request, request.width).size() * request.width;
    request.cost = units(request, BE_SECTOR_BYTES).size();
    request.least = std::min<size_t>(request.cost, (bytes + BE_SECTOR_BYTES - 1) / BE_SECTOR_BYTES);
}

// The banks deliver 128 bytes in a pass, so 8-byte accesses go a half-warp at a time, and 16-byte
// ones a quarter. Lanes that ask for the same word share it.
void price_shared(Request &request)
{
    size_t phase = std::min<size_t>(BE_WARP, BE_BANKS * BE_BANK_BYTES / request.width);
    for (size_t first = 0; first < BE_WARP; first += phase) {
        std::array<uint32_t, BE_BANKS> words = {};
        for (uint64_t word : units(request, BE_BANK_BYTES, first, phase))
            words[word % BE_BANKS]++;
        uint32_t passes = *std::max_element(words.begin(), words.end());
        request.cost += passes;
        request.least += passes != 0;
    }
}

// Unoptimised, x[i] * x[i] is two loads. Any compiler for a GPU makes it one.
bool repeats(const Request &request, const Request &last)
{
    return !request.is_store && !last.is_store && request.is_shared == last.is_shared &&
           request.epoch == last.epoch && request.lanes == last.lanes &&
           request.width == last.width &&
           std::equal(request.address, request.address + BE_WARP, last.address);
}

struct Lane {
    size_t visit = 0, access = 0;
    uint32_t rank = finished;
};

} // namespace

void Tally::add_request(Request request)
{
    if (request.is_shared) {
        price_shared(request);
        counts.shared_requests++;
        counts.passes += request.cost;
        counts.least_passes += request.least;
    } else {
        price_global(request);
        counts.requests++;
        counts.sectors += request.cost;
        counts.least_sectors += request.least;
    }
}

void Tally::add_warp(const Order &order, const History *histories, size_t lane_count)
{
    counts.warps++;
    std::array<Lane, BE_WARP> lanes;
    for (size_t lane = 0; lane < lane_count; lane++) {
        lanes[lane].rank = histories[lane].visits.empty() ? finished : 0;
        const std::vector<Access> &accesses = histories[lane].accesses;
        uint64_t in_global = std::count_if(accesses.begin(), accesses.end(),
                                           [](const Access &access) { return !access.is_shared; });
        counts.thread_accesses = std::max(counts.thread_accesses, in_global);
    }

    Request last = {};
    for (;;) {
        uint32_t lowest = finished;
        for (const Lane &lane : lanes)
            lowest = std::min(lowest, lane.rank);
        if (lowest == finished)
            return;

        // These lanes run the same instructions, so their nth accesses make one request.
        std::vector<Request> requests;
        uint32_t steps = 0;
        for (size_t index = 0; index < lane_count; index++) {
            Lane &lane = lanes[index];
            const History &history = histories[index];
            if (lane.rank != lowest)
                continue;
            const Visit &visit = history.visits[lane.visit++];
            steps = std::max(steps, visit.instructions);
            counts.active_lanes += visit.instructions;
            requests.resize(std::max<size_t>(requests.size(), visit.accesses));
            for (uint32_t nth = 0; nth < visit.accesses; nth++) {
                const Access &access = history.accesses[lane.access++];
                Request &request = requests[nth];
                request.address[index] = access.address;
                request.lanes |= 1U << index;
                request.width = access.width;
                request.is_store = access.is_store;
                request.is_shared = access.is_shared;
                request.epoch = access.epoch;
            }
            lane.rank =
                lane.visit < history.visits.size() ? order.rank(history, lane.visit) : finished;
        }
        counts.steps += steps;
        for (const Request &request : requests) {
            if (!repeats(request, last))
                add_request(request);
            last = request;
        }
    }
}
