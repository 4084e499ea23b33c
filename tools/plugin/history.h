// Oclgrind runs a block's threads one after another. To see what a warp would do, the plug-in
// writes down each thread's history, and then plays 32 of them back together.
#ifndef TOOLS_PLUGIN_HISTORY_H
#define TOOLS_PLUGIN_HISTORY_H

#include "src/explain/record.h"

#include <cstddef>
#include <set>
#include <vector>

// A piece is a run of instructions with no branch or call inside. Pieces are numbered from 0, in
// the order in which they first ran, and a helper has separate pieces for each call of it.
using Piece = uint32_t;

struct Access {
    uint64_t address;
    uint32_t epoch; // changes at each barrier and atomic, after which memory must be read afresh
    uint8_t width;
    bool is_shared, is_store;
};

struct Visit {
    Piece piece;
    uint32_t instructions, accesses;
};

struct History {
    std::vector<Visit> visits;
    std::vector<Access> accesses; // those of the first visit, then of the second...
};

// Ranks the pieces so that threads come together again after a branch or a loop, if those with the
// lowest rank always run first.
class Order
{
  public:
    void add_jump(Piece from, Piece to);
    void settle(); // after adding jumps, before asking for ranks
    uint32_t rank(const History &history, size_t visit) const;

  private:
    void place(const std::set<Piece> &pieces);
    void search(Piece piece, std::set<Piece> &unseen, std::vector<Piece> &finished) const;

    std::vector<std::set<Piece>> next, previous;
    std::vector<uint32_t> ranks, loop_ends;
    uint32_t last_rank = 0;
    bool is_settled = true;
};

// One load or store, as the active threads of one warp make it together.
struct Request {
    uint64_t address[BE_WARP]; // of each active lane. An array starts at a multiple of 2^32.
    uint32_t lanes;            // a bit for each active lane
    uint32_t width;            // the bytes that each asks for: 1, 2, 4, 8 or 16
    uint32_t cost, least;      // sectors in global memory, passes in shared memory
    uint32_t epoch;
    bool is_store, is_shared;
};

// The counts of one launch.
class Tally
{
  public:
    void add_warp(const Order &order, const History *histories, size_t lane_count);
    be_counts &totals()
    {
        return counts;
    }

  private:
    void add_request(Request request);

    be_counts counts = {};
};

#endif
