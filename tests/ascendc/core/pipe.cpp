#include "pipe.h"

#include "faults.h"

namespace standin {

bool Pipe::step(Random& random) {
    constexpr size_t most_running = 8;
    const bool can_start = !waiting.empty() && (!next().can_start || next().can_start());
    if (can_start && (running.empty() || (running.size() < most_running && random.below(4)))) start_next();
    else if (!running.empty()) finish_one(random);
    else return false;
    return true;
}

void Pipe::start_next() {
    Instruction& instruction = waiting.front();
    culprit.call = instruction.call;
    if (instruction.start) instruction.start();
    if (instruction.finish) running.push_back(std::move(instruction));
    waiting.pop_front();
}

void Pipe::finish_one(Random& random) {
    auto chosen = running.begin() + random.below(running.size());
    for (auto earlier = chosen; chosen->is_signal && earlier != running.begin();) {
        if (!(--earlier)->is_signal) chosen = earlier;
    }
    culprit.call = chosen->call;
    chosen->finish();
    running.erase(chosen);
}

}  // namespace standin
