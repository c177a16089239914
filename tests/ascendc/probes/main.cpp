// usage: program X Y Z --KERNEL. Runs one kernel on copies of the three files, and writes Z back.
#include <cstdio>
#include <cstring>

#include "acl/acl.h"

void launch(const char* name, aclrtStream stream, uint8_t* x, uint8_t* y, uint8_t* z);

int main(int, char** argv) {
    static char host[1 << 20];
    void* device[3];
    size_t bytes = 0;
    aclrtStream stream;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    for (int i = 0; i < 3; ++i) {
        std::FILE* file = std::fopen(argv[i + 1], "rb");
        bytes = std::fread(host, 1, sizeof host, file);
        std::fclose(file);
        aclrtMalloc(&device[i], bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(device[i], bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    launch(argv[4] + std::strlen("--"), stream, static_cast<uint8_t*>(device[0]), static_cast<uint8_t*>(device[1]),
           static_cast<uint8_t*>(device[2]));
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(host, sizeof host, device[2], bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    std::FILE* file = std::fopen(argv[3], "wb");
    std::fwrite(host, 1, bytes, file);
    return std::fclose(file);
}
