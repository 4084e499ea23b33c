// The Oclgrind plug-in that counts for the exercises. It listens to each thread, and at the end of
// a launch adds a be_launch_counts to the file that the environment names.
#include "tools/plugin/history.h"

#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace
{

using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;
using Instruction = const llvm::Instruction *;

constexpr size_t widest_access = 16;
constexpr size_t most_events = 8 << 20; // in one block, so that an endless loop cannot fill memory

// What is learnt from an instruction's text.
struct Traits {
    size_t alignment;
    bool reads_constants;  // which have a cache of their own
    bool calls_atomic_add; // one instruction on a GPU, but for floats a loop in our prelude
    bool marks_retry;      // all that shows of that loop when the exercise checker inlines it
};

Traits read_traits(Instruction instruction)
{
    std::ostringstream stream;
    oclgrind::dumpInstruction(stream, instruction);
    const std::string text = stream.str();
    const std::string word = "align ";
    size_t alignment = SIZE_MAX;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
        alignment = std::min<size_t>(alignment, strtoul(&text[at + word.size()], nullptr, 10));
    return {alignment == SIZE_MAX || alignment == 0 ? sizeof(float) : alignment,
            text.find("addrspace(2)") != std::string::npos,
            text.find("9atomicAddPU") != std::string::npos,
            text.find("@be_mark_retry(") != std::string::npos};
}

// Numbers instructions as they first run, apart for each chain of calls that leads to them.
class Numbering
{
  public:
    uint32_t of(const std::vector<uint32_t> &calls, Instruction instruction)
    {
        uint32_t inside = calls.empty() ? UINT32_MAX : calls.back();
        return numbers.try_emplace({inside, instruction}, numbers.size()).first->second;
    }

  private:
    std::map<std::pair<uint32_t, Instruction>, uint32_t> numbers;
};

// Where a thread is.
struct Thread {
    std::vector<uint32_t> calls; // a number for each call under way
    const llvm::BasicBlock *block = nullptr;
    Instruction first = nullptr; // of its present piece
    uint32_t new_accesses = 0;   // made by the instruction that is running
    uint32_t atomics = 0;
    size_t atomic_depth = 0; // of the atomicAdd that it is inside, or 0
};

class Counter : public oclgrind::Plugin
{
  public:
    Counter(const oclgrind::Context *context, const char *path) : Plugin(context), path(path)
    {
    }

    // One block at a time, which also makes the counts repeatable.
    bool isThreadSafe() const override
    {
        return false;
    }

    void kernelBegin(const oclgrind::KernelInvocation *invocation) override;
    void kernelEnd(const oclgrind::KernelInvocation *invocation) override;
    void workGroupBegin(const WorkGroup *group) override;
    void workGroupBarrier(const WorkGroup *group, uint32_t flags) override;
    void workGroupComplete(const WorkGroup *group) override;
    void instructionExecuted(const WorkItem *item, Instruction instruction,
                             const oclgrind::TypedValue &result) override;
    void memoryAtomicLoad(const Memory *memory, const WorkItem *item, oclgrind::AtomicOp operation,
                          size_t address, size_t size) override;

    using Plugin::memoryLoad;
    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address,
                    size_t size) override
    {
        note_access(memory, item, address, size, false);
    }

    using Plugin::memoryStore;
    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                     const uint8_t * /*data*/) override
    {
        note_access(memory, item, address, size, true);
    }

  private:
    // Everything that belongs to one launch.
    struct Launch {
        std::unordered_map<Instruction, Traits> traits;
        Numbering calls, pieces;
        Order order;
        Tally tally;
        bool is_complete = true;
    };

    size_t index_of(const WorkItem *item) const;
    const Traits &traits_of(Instruction instruction);
    void note_access(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                     bool is_store);
    void begin_visit(const WorkItem *item, Thread &thread, History &history);

    std::string path;
    Launch launch;
    oclgrind::Size3 block_size;
    std::vector<Thread> threads;
    std::vector<History> histories;
    size_t events = 0;
    bool owes_atomic = false; // the running thread has entered atomicAdd, which is not yet counted
    bool is_retrying = false; // its next atomic belongs to one that is already counted
};

// Warps are cut from the threads in this order: x fastest.
size_t Counter::index_of(const WorkItem *item) const
{
    oclgrind::Size3 id = item->getLocalID();
    return id.x + block_size.x * (id.y + block_size.y * id.z);
}

const Traits &Counter::traits_of(Instruction instruction)
{
    auto found = launch.traits.find(instruction);
    if (found == launch.traits.end())
        found = launch.traits.emplace(instruction, read_traits(instruction)).first;
    return found->second;
}

void Counter::kernelBegin(const oclgrind::KernelInvocation * /*invocation*/)
{
    launch = Launch();
    launch.tally.totals().launches = 1;
}

void Counter::kernelEnd(const oclgrind::KernelInvocation *invocation)
{
    be_launch_counts record = {sizeof record, launch.is_complete, "", launch.tally.totals()};
    invocation->getKernel()->getName().copy(record.kernel, sizeof record.kernel - 1);
    FILE *file = fopen(path.c_str(), "ab");
    bool written = file && fwrite(&record, sizeof record, 1, file) == 1;
    if (!file || fclose(file) != 0 || !written) {
        perror(path.c_str());
        _Exit(1); // to go on would leave counts that are too low, and look right
    }
}

void Counter::workGroupBegin(const WorkGroup *group)
{
    block_size = group->getGroupSize();
    threads.assign(block_size.x * block_size.y * block_size.z, {});
    histories.assign(threads.size(), {});
    events = 0;
}

void Counter::workGroupBarrier(const WorkGroup * /*group*/, uint32_t /*flags*/)
{
    launch.tally.totals().barriers++;
}

void Counter::workGroupComplete(const WorkGroup * /*group*/)
{
    launch.tally.totals().blocks++;
    launch.order.settle();
    for (size_t first = 0; launch.is_complete && first < histories.size(); first += BE_WARP)
        launch.tally.add_warp(launch.order, &histories[first],
                              std::min<size_t>(BE_WARP, histories.size() - first));
}

void Counter::begin_visit(const WorkItem *item, Thread &thread, History &history)
{
    const auto &calls = item->getCallStack();
    if (calls.size() > thread.calls.size() && traits_of(calls.top()).calls_atomic_add) {
        thread.atomic_depth = calls.size();
        owes_atomic = true;
        return;
    }
    if (calls.size() > thread.calls.size() && traits_of(calls.top()).marks_retry) {
        thread.atomic_depth = calls.size();
        is_retrying = true;
        return;
    }
    if (calls.size() > thread.calls.size())
        thread.calls.push_back(launch.calls.of(thread.calls, calls.top()));
    thread.calls.resize(calls.size());
    thread.block = item->getCurrentBlock();
    thread.first = item->getCurrentInstruction();

    Piece piece = launch.pieces.of(thread.calls, thread.first);
    if (!history.visits.empty())
        launch.order.add_jump(history.visits.back().piece, piece);
    history.visits.push_back({piece, 0, 0});
    launch.is_complete = ++events < most_events;
}

// This comes after the instruction's accesses, and after a call or a return has changed the stack.
void Counter::instructionExecuted(const WorkItem *item, Instruction instruction,
                                  const oclgrind::TypedValue & /*result*/)
{
    size_t index = index_of(item);
    Thread &thread = threads[index];
    size_t depth = item->getCallStack().size();
    if (!launch.is_complete || (thread.atomic_depth && depth >= thread.atomic_depth))
        return;
    thread.atomic_depth = 0;
    if (item->getCurrentBlock() != thread.block || depth != thread.calls.size() ||
        instruction == thread.first)
        begin_visit(item, thread, histories[index]);
    if (histories[index].visits.empty())
        return;
    Visit &visit = histories[index].visits.back();
    visit.instructions++;
    visit.accesses += thread.new_accesses;
    thread.new_accesses = 0;
}

void Counter::memoryAtomicLoad(const Memory *memory, const WorkItem *item,
                               oclgrind::AtomicOp /*operation*/, size_t /*address*/,
                               size_t /*size*/)
{
    if (std::exchange(is_retrying, false) || (threads[index_of(item)].atomic_depth && !owes_atomic))
        return;
    owes_atomic = false;
    threads[index_of(item)].atomics++;
    be_counts &counts = launch.tally.totals();
    bool is_shared = memory->getAddressSpace() == oclgrind::AddrSpaceLocal;
    (is_shared ? counts.shared_atomics : counts.global_atomics)++;
}

// A struct is copied here in one go, but by a GPU in parts no wider than its alignment.
void Counter::note_access(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                          bool is_store)
{
    unsigned space = memory->getAddressSpace();
    if (space == oclgrind::AddrSpacePrivate || !launch.is_complete || size == 0)
        return;
    const Traits &traits = traits_of(item->getCurrentInstruction());
    if (traits.reads_constants && !is_store)
        return;
    size_t width = std::min(traits.alignment, widest_access);
    while (size % width != 0)
        width /= 2;
    size_t index = index_of(item);
    uint32_t epoch = launch.tally.totals().barriers + threads[index].atomics;
    for (size_t at = 0; at < size && launch.is_complete; at += width) {
        histories[index].accesses.push_back({address + at, epoch, static_cast<uint8_t>(width),
                                             space == oclgrind::AddrSpaceLocal, is_store});
        threads[index].new_accesses++;
        launch.is_complete = ++events < most_events;
    }
}

using Counters = std::map<const oclgrind::Context *, Counter>;

// Never destroyed, because a program may release a context as it exits. It is not on the heap,
// where it would be lost each time that Oclgrind unloads the plug-in.
Counters &counters()
{
    alignas(Counters) static char room[sizeof(Counters)];
    static auto *all = new (room) Counters;
    return *all;
}

} // namespace

extern "C" void initializePlugins(oclgrind::Context *context)
{
    if (const char *path = getenv(BE_COUNTS_VARIABLE))
        context->registerPlugin(&counters().try_emplace(context, context, path).first->second);
}

extern "C" void releasePlugins(oclgrind::Context *context)
{
    auto found = counters().find(context);
    if (found == counters().end())
        return;
    context->unregisterPlugin(&found->second);
    counters().erase(found);
}
