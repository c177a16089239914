// The scheduler. Every pipe, and every scalar unit, has a random priority, and the highest that can move does. So one
// runs far ahead while another starves, which is what shows a missing flag.
#include "machine.h"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <queue>
#include <utility>

namespace standin {
namespace {

// A core's scalar unit, as a coroutine.
struct Scalar {
    static constexpr size_t stack_bytes = 256 << 10;

    ucontext_t context;
    std::unique_ptr<char[]> stack{new char[stack_bytes]};
    const Instruction* blocker = nullptr;
    bool has_returned = false;
};

struct Actor {
    uint64_t priority = 0;
    bool is_awake = false;
};

class Machine {
public:
    Machine(const Kernel& kernel, int64_t blocks, const Body& body);
    void run();
    void wake(size_t core);
    void stall(const Instruction& blocker);

    const Kernel& kernel;
    std::vector<Core> cores;
    size_t current = 0;

private:
    static void enter();
    void switch_to(size_t core);
    bool step(pipe_t pipe);
    void require_no_hang() const;

    const Body& body;
    std::vector<Scalar> scalars;
    std::vector<Actor> actors;  // Core by core, one for each pipe.
    std::priority_queue<std::pair<uint64_t, size_t>> awake;
    ucontext_t scheduler;
};

Machine* machine = nullptr;
Random orders{seed()};

Machine::Machine(const Kernel& kernel, int64_t blocks, const Body& body)
    : kernel(kernel), cores(blocks * (kernel.cubes + kernel.vectors)), body(body), scalars(cores.size()),
      actors(cores.size() * PIPE_ALL) {
    Core* core = cores.data();
    for (int64_t block = 0; block < blocks; ++block) {
        for (bool is_cube : {true, false}) {
            const int count = is_cube ? kernel.cubes : kernel.vectors;
            for (int sub_block = 0; sub_block < count; ++sub_block, ++core) {
                core->place = {is_cube, block, blocks, sub_block, count};
                core->name = (is_cube ? "cube core " : "vector core ") + std::to_string(block * count + sub_block);
            }
        }
    }
    for (Scalar& scalar : scalars) {
        getcontext(&scalar.context);
        scalar.context.uc_stack = {.ss_sp = scalar.stack.get(), .ss_flags = 0, .ss_size = Scalar::stack_bytes};
        scalar.context.uc_link = &scheduler;
        makecontext(&scalar.context, enter, 0);
    }
    for (Actor& actor : actors) actor.priority = orders.next();
}

void Machine::enter() {
    machine->body.run();
    machine->scalars[machine->current].has_returned = true;
}

void Machine::switch_to(size_t core) {
    current = core;
    culprit = {kernel.name, cores[core].name.c_str()};
}

void Machine::wake(size_t core) {
    for (int pipe = PIPE_S; pipe < PIPE_ALL; ++pipe) {
        const size_t index = core * PIPE_ALL + pipe;
        const bool has_work = pipe == PIPE_S ? !scalars[core].has_returned : !cores[core].pipes[pipe].is_idle();
        if (has_work && !std::exchange(actors[index].is_awake, true)) awake.emplace(actors[index].priority, index);
    }
}

void Machine::stall(const Instruction& blocker) {
    if (blocker.can_start()) return;
    Scalar& scalar = scalars[current];
    scalar.blocker = &blocker;
    swapcontext(&scalar.context, &scheduler);
    scalar.blocker = nullptr;
    culprit.call = blocker.call;
}

bool Machine::step(pipe_t pipe) {
    if (pipe != PIPE_S) return cores[current].pipes[pipe].step(orders);
    Scalar& scalar = scalars[current];
    if (scalar.has_returned || (scalar.blocker && !scalar.blocker->can_start())) return false;
    swapcontext(&scheduler, &scalar.context);
    return true;
}

void Machine::run() {
    for (size_t core = 0; core < cores.size(); ++core) wake(core);
    while (!awake.empty()) {
        const size_t index = awake.top().second;
        awake.pop();
        actors[index].is_awake = false;
        switch_to(index / PIPE_ALL);
        const uint64_t burst = orders.below(2) ? UINT64_MAX : 1 + orders.below(4);
        uint64_t steps = 0;
        while (steps < burst && step(pipe_t(index % PIPE_ALL))) ++steps;
        if (!steps) continue;
        if (!orders.below(4)) actors[index].priority = orders.next();
        wake(current);
    }
    require_no_hang();
    for (size_t core = 0; core < cores.size(); ++core) {
        switch_to(core);
        require_flags_lowered(cores[core]);
        require(cores[core].ends_in_barrier, "a kernel that places its own buffers must end in PipeBarrier<PIPE_ALL>");
    }
}

void Machine::require_no_hang() const {
    constexpr int most_listed = 24;
    std::string list;
    int stuck = 0;
    for (size_t index = 0; index < cores.size(); ++index) {
        const Core& core = cores[index];
        for (int pipe = PIPE_S; pipe < PIPE_ALL; ++pipe) {
            const Instruction* blocker = pipe == PIPE_S ? scalars[index].blocker : nullptr;
            if (!core.pipes[pipe].is_idle()) blocker = &core.pipes[pipe].next();
            if (!blocker || ++stuck > most_listed) continue;
            list += "\n  " + core.name + ": " + name_of(pipe_t(pipe)) + " waits in " + blocker->call;
            if (blocker->flag >= 0) list += ", for flag " + std::to_string(blocker->flag);
        }
    }
    if (!stuck) return;
    const auto dropper = std::find_if(cores.begin(), cores.end(), [](const Core& core) { return core.dropped_call; });
    if (dropper != cores.end()) {
        list += "\n  " + dropper->name + " lacks the pipe that a " + dropper->dropped_call +
                " named, so that did nothing";
    }
    culprit = {kernel.name};
    fail("hang: %d pipes wait for ever%s", stuck, list.c_str());
}

}  // namespace

void run_kernel(const Kernel& kernel, int64_t blocks, const Body& body) {
    Machine launch(kernel, blocks, body);
    machine = &launch;
    launch.run();
    machine = nullptr;
    culprit = {};
}

const Kernel& kernel() { return machine->kernel; }

Core& this_core() {
    require(machine, "only a kernel can call Ascend C");
    return machine->cores[machine->current];
}

const Place& place() { return this_core().place; }

std::vector<Core*> cores_where(const std::function<bool(const Place&)>& matches) {
    std::vector<Core*> found;
    for (Core& core : machine->cores) {
        if (matches(core.place)) found.push_back(&core);
    }
    return found;
}

Core& partner(bool is_cube, int64_t sub_block) {
    if (sub_block >= (is_cube ? kernel().cubes : kernel().vectors)) {
        fail("this kind of kernel has no %s core %d in a block", is_cube ? "cube" : "vector", int(sub_block));
    }
    const int64_t first = place().block * (kernel().cubes + kernel().vectors);
    return machine->cores[first + (is_cube ? 0 : kernel().cubes + sub_block)];
}

// IsSplitCubePipe and IsSplitVectorPipe, in kernel_event.h.
bool has_pipe(const Core& core, pipe_t pipe) {
    switch (pipe) {
        case PIPE_V: return !core.place.is_cube;
        case PIPE_M: case PIPE_MTE1: case PIPE_FIX: return core.place.is_cube;
        case PIPE_MTE3: return !(core.place.is_cube && is_3510());
        default: return true;
    }
}

const char* name_of(pipe_t pipe) {
    static const char* const names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
    return names[pipe];
}

bool begin_call(const char* call, Unit unit) {
    culprit.call = call;
    return unit == Unit::Any || (unit == Unit::Cube) == place().is_cube;
}

void issue(pipe_t pipe, Instruction instruction) {
    Core& core = this_core();
    require(core.registers.is_initialised, "a kernel that places its own buffers must first call InitSocState");
    instruction.call = culprit.call;
    if (pipe == PIPE_S) {
        if (instruction.can_start) machine->stall(instruction);
        if (instruction.start) instruction.start();
        if (instruction.finish) instruction.finish();
        return;
    }
    // Far more than a real queue holds. It only bounds the memory that a long kernel takes.
    constexpr size_t most_queued = 4096;
    Pipe& queue = core.pipes[pipe];
    if (queue.backlog() == most_queued) {
        machine->stall({.call = culprit.call, .can_start = [&] { return queue.backlog() < most_queued; }});
    }
    queue.push(std::move(instruction));
    core.ends_in_barrier = false;
}

void issue_work(pipe_t pipe, std::function<void()> work) {
    // On 3510 a barrier on V compiles to nothing (PipeBarrierImpl, in kernel_reg.h): the hardware keeps the order.
    // No page asks for one on MTE1, and the sample load_data_2dv2_l12l0 has one load overwrite another's end.
    if (pipe == PIPE_MTE1 || (pipe == PIPE_V && is_3510())) issue(pipe, {.start = std::move(work)});
    else issue(pipe, {.finish = std::move(work)});
}

void issue_barrier(pipe_t pipe) {
    issue(pipe, {.can_start = [&queue = this_core().pipes[pipe]] { return queue.is_drained(); }});
}

void wake(const Core& core) { machine->wake(&core - machine->cores.data()); }

}  // namespace standin
