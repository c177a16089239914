// Flags within a core and between cores, and barriers.
#include <algorithm>
#include <utility>

#include "machine.h"

namespace standin {
namespace {

pipe_t source_of(int event) { return pipe_t(event / 8); }
pipe_t target_of(int event) { return pipe_t(event % 8); }

const char* call_name(bool is_set, int event) {
    static std::string names[2][Flags::events];
    std::string& name = names[is_set][event];
    if (name.empty()) {
        name = std::string(is_set ? "SetFlag<" : "WaitFlag<") + name_of(source_of(event)) + "_" +
               name_of(target_of(event)) + ">";
    }
    return name.c_str();
}

// The headers compile a call to nothing on a core that lacks its pipe (kernel_event.h, kernel_operator_sync_impl.h).
bool is_dropped(pipe_t pipe) {
    Core& core = this_core();
    if (!has_pipe(core, pipe)) core.dropped_call = culprit.call;
    return !has_pipe(core, pipe);
}

bool begin_flag(bool is_set, int event, int id) {
    begin_call(call_name(is_set, event), Unit::Any);
    require_range("eventID", id, 0, Flags::ids - 1);
    return !is_dropped(source_of(event)) && !is_dropped(target_of(event));
}

void issue_wait(pipe_t pipe, int id, int& count) {
    issue(pipe, {.flag = id, .can_start = [&count] { return count > 0; }, .start = [&count] { --count; }});
}

enum Mode { all_of_a_kind = 0, siblings = 1, partners = 2, one_partner = 4 };

void require_mode(int mode, int id) {
    require(mode <= partners || (mode == one_partner && is_3510()), "modeId must be 0, 1 or 2, or on 3510 also 4");
    require(kernel().is_mix, "a flag between cores needs a __mix__ kernel");
    require(mode == all_of_a_kind || (kernel().cubes && kernel().vectors), "modeId needs both kinds of core");
    require(mode != one_partner || kernel().vectors == 2, "modeId 4 needs __mix__(1, 2)");
    require_range("flagId", id, 0, mode == one_partner && place().is_cube ? 31 : 15);
}

void raise_counter(Core& core, int counter) {
    if (++core.flags.counters[counter] > 15) fail("the counter of a flag on %s passes 15", core.name.c_str());
    wake(core);
}

// Once every core of the sender's group has set a flag, each receiver's counter goes up. Page: 核间同步/关键特性说明.
void deliver(int mode, int id) {
    const Place sender = place();
    if (mode == one_partner) {
        Core& receiver = sender.is_cube ? partner(false, id / Flags::cross_ids) : partner(true, 0);
        const int first = Flags::cross_ids * (sender.is_cube ? 1 : 1 + sender.sub_block);
        return raise_counter(receiver, first + id % Flags::cross_ids);
    }
    const auto group = [&](bool is_cube) {
        return cores_where([&](const Place& other) {
            return other.is_cube == is_cube && (mode == all_of_a_kind || other.block == sender.block);
        });
    };
    ++this_core().flags.sent[mode][id];
    const std::vector<Core*> senders = group(sender.is_cube);
    if (std::any_of(senders.begin(), senders.end(), [&](Core* core) { return !core->flags.sent[mode][id]; })) return;
    for (Core* core : senders) --core->flags.sent[mode][id];
    for (Core* core : group(mode == partners ? !sender.is_cube : sender.is_cube)) raise_counter(*core, id);
}

}  // namespace

// Page: SetFlag-WaitFlag(ISASI). It forbids two sets with no wait between them in the program. A pipe that merely runs
// ahead of the waits is another matter, which CATLASS's own loops allow, so sets that execute early are counted.
void set_flag(AscendC::HardEvent hard_event, int id) {
    const int event = int(hard_event);
    if (!begin_flag(true, event, id)) return;
    Flags& flags = this_core().flags;
    if (std::exchange(flags.awaits_wait[event][id], true)) fail("flag %d is set twice, with no wait between", id);
    issue(source_of(event), {.finish = [&count = flags.raised[event][id]] { ++count; }, .is_signal = true});
}

void wait_flag(AscendC::HardEvent hard_event, int id) {
    const int event = int(hard_event);
    if (!begin_flag(false, event, id)) return;
    Flags& flags = this_core().flags;
    flags.awaits_wait[event][id] = false;
    issue_wait(target_of(event), id, flags.raised[event][id]);
}

// Page: PipeBarrier(ISASI).
void pipe_barrier(pipe_t pipe) {
    begin_call("PipeBarrier", Unit::Any);
    Core& core = this_core();
    if (pipe == PIPE_ALL) {
        issue(PIPE_S, {.can_start = [&] { return std::ranges::all_of(core.pipes, &Pipe::is_idle); }});
        core.ends_in_barrier = true;
    } else if (has_pipe(core, pipe)) {
        issue_barrier(pipe);
    }
}

// Page: CrossCoreSetFlag(ISASI).
void cross_core_set(int mode, pipe_t pipe, int id) {
    begin_call("CrossCoreSetFlag", Unit::Any);
    require_mode(mode, id);
    require(pipe != PIPE_ALL && (pipe != PIPE_S || mode == one_partner), "pipe may not be PIPE_ALL or PIPE_S");
    require(mode != siblings || !place().is_cube, "modeId 1 is for vector cores");
    require(is_3510() || has_pipe(this_core(), pipe), "this core lacks the pipe");
    if (!is_dropped(pipe)) issue(pipe, {.finish = [=] { deliver(mode, id); }, .is_signal = true});
}

// Page: CrossCoreWaitFlag(ISASI). It lists PIPE_S as unsupported, but that is the default, and the samples use it.
void cross_core_wait(int mode, pipe_t pipe, int id) {
    begin_call("CrossCoreWaitFlag", Unit::Any);
    if (!is_3510()) {
        mode = all_of_a_kind;
        pipe = PIPE_S;
    }
    require_mode(mode, id);
    require(pipe != PIPE_ALL, "pipe may not be PIPE_ALL");
    const int counter = mode == one_partner ? Flags::cross_ids + id : id;
    if (!is_dropped(pipe)) issue_wait(pipe, id, this_core().flags.counters[counter]);
}

void require_flags_lowered(const Core& core) {
    for (int event = 0; event < Flags::events; ++event) {
        for (int id = 0; id < Flags::ids; ++id) {
            if (core.flags.raised[event][id]) fail("%s leaves flag %d raised", call_name(true, event), id);
        }
    }
    for (int counter = 0; counter < std::ssize(core.flags.counters); ++counter) {
        const bool is_shared = counter < Flags::cross_ids;
        const bool is_unmatched =
            is_shared && std::ranges::any_of(core.flags.sent, [&](const int* sent) { return sent[counter]; });
        if (core.flags.counters[counter] || is_unmatched) {
            fail("CrossCoreSetFlag leaves flag %d raised", is_shared ? counter : counter - Flags::cross_ids);
        }
    }
    require(std::ranges::count(core.unit_flags, UnitFlag::Readable) == 0, "Mmad leaves a unit flag raised in L0C");
}

}  // namespace standin
