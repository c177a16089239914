// One pipe of one core. Instructions start in order, but may finish out of it (page: 核内同步能力概述).
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

namespace standin {

// A seeded generator (SplitMix64), so that a seed gives the same order with every C++ library.
struct Random {
    uint64_t state;

    uint64_t next() {
        uint64_t z = state += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return z ^ z >> 31;
    }
    uint64_t below(uint64_t bound) { return next() % bound; }
};

// Each step is optional. What is done in `start` is done in order; later instructions may overtake `finish`.
struct Instruction {
    const char* call = nullptr;
    int flag = -1;  // The id that it waits for, if any, to name in a hang.
    std::function<bool()> can_start = {};
    std::function<void()> start = {};
    std::function<void()> finish = {};
    bool is_signal = false;  // It finishes only after all earlier work, but holds up no later work.
};

class Pipe {
public:
    void push(Instruction instruction) { waiting.push_back(std::move(instruction)); }

    // Starts or finishes one instruction, and says whether it could.
    bool step(Random& random);

    bool is_drained() const { return running.empty(); }
    bool is_idle() const { return running.empty() && waiting.empty(); }
    size_t backlog() const { return waiting.size(); }
    const Instruction& next() const { return waiting.front(); }

private:
    void start_next();
    void finish_one(Random& random);

    std::deque<Instruction> waiting;
    std::vector<Instruction> running;
};

}  // namespace standin
