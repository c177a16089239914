// The host's side: device memory, streams and events.
#include "../include/acl/acl.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>

#include "memory.h"

namespace standin {
namespace {

using Stream = std::deque<std::function<void()>>;
using Event = std::optional<std::chrono::steady_clock::time_point>;

bool has_device = false;
std::vector<Stream*>& streams = *new std::vector<Stream*>{new Stream};  // The first is the default stream.

void begin_host_call(const char* call) {
    culprit = {.call = call};
    require(has_device, "aclrtSetDevice must come first");
}

Stream& stream_at(aclrtStream handle) {
    if (!handle) return *streams.front();
    require(std::ranges::count(streams, handle), "stream is not from aclrtCreateStream");
    return *static_cast<Stream*>(handle);
}

void drain(Stream& stream) {
    for (; !stream.empty(); stream.pop_front()) stream.front()();
}

void require_side(const char* name, const void* pointer, size_t bytes, bool on_device) {
    const Buffer buffer = find_gm(pointer);
    if (on_device != (buffer.data != nullptr)) fail("%s must be %s memory", name, on_device ? "device" : "host");
    if (!on_device) return;
    const size_t room = buffer.data + buffer.size - static_cast<const uint8_t*>(pointer);
    if (bytes > room) fail("count is %zu, but %s has only %zu bytes", bytes, name, room);
}

void check_copy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    require_range("count", count, 0, destMax);
    require_side("dst", dst, count, kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE);
    require_side("src", src, count, kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE);
}

void check_memset(void* devPtr, size_t maxCount, size_t count) {
    require_range("count", count, 0, maxCount);
    if (find_gm(devPtr).data) require_side("devPtr", devPtr, count, true);
}

}  // namespace

void enqueue(const Kernel& kernel, int64_t blocks, void* stream, const Body* body) {
    begin_host_call(kernel.name);
    require_range("numBlocks", blocks, 1, 65535);
    const std::shared_ptr<const Body> owned(body);
    stream_at(stream).push_back([=] { run_kernel(kernel, blocks, *owned); });
}

}  // namespace standin

using namespace standin;

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return nullptr; }
const char* aclrtGetSocName() { return "CPU stand-in"; }

aclError aclrtSetDevice(int32_t) {
    has_device = true;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy) {
    begin_host_call("aclrtMalloc");
    require(size > 0, "size may not be 0");
    *devPtr = allocate_gm(size);
    return ACL_SUCCESS;
}

aclError aclrtFree(void* devPtr) {
    begin_host_call("aclrtFree");
    free_gm(devPtr);
    return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    *hostPtr = std::malloc(size);
    return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* hostPtr) {
    std::free(hostPtr);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    begin_host_call("aclrtMemcpy");
    check_copy(dst, destMax, src, count, kind);
    std::memmove(dst, src, count);
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    begin_host_call("aclrtMemcpyAsync");
    check_copy(dst, destMax, src, count, kind);
    stream_at(stream).push_back([=] { aclrtMemcpy(dst, destMax, src, count, kind); });
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    begin_host_call("aclrtMemset");
    check_memset(devPtr, maxCount, count);
    std::memset(devPtr, value, count);
    return ACL_SUCCESS;
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    begin_host_call("aclrtMemsetAsync");
    check_memset(devPtr, maxCount, count);
    stream_at(stream).push_back([=] { aclrtMemset(devPtr, maxCount, value, count); });
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) {
    begin_host_call("aclrtCreateStream");
    *stream = streams.emplace_back(new Stream);
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream) {
    begin_host_call("aclrtDestroyStream");
    require(stream, "stream may not be null");
    drain(stream_at(stream));
    std::erase(streams, stream);
    delete static_cast<Stream*>(stream);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    begin_host_call("aclrtSynchronizeStream");
    drain(stream_at(stream));
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice() {
    for (Stream* stream : streams) drain(*stream);
    return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    *event = new Event;
    return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    aclrtSynchronizeDevice();
    delete static_cast<Event*>(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    begin_host_call("aclrtRecordEvent");
    Event* time = static_cast<Event*>(event);
    time->reset();
    stream_at(stream).push_back([=] { *time = std::chrono::steady_clock::now(); });
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent) { return aclrtSynchronizeDevice(); }

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    begin_host_call("aclrtEventElapsedTime");
    const Event &start = *static_cast<Event*>(startEvent), &end = *static_cast<Event*>(endEvent);
    require(start && end, "both events must have been recorded and waited for");
    *ms = std::chrono::duration<float, std::milli>(*end - *start).count();
    return ACL_SUCCESS;
}
