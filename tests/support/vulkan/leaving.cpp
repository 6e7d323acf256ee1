// leaving throw|jump|cancel FUNCTION: on the test driver, one thread leaves a call from within that
// function of the driver's, as a debug callback can. Then another thread submits, and then the first
// again if it lives.
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <semaphore.h>
#include <string>
#include <vulkan/vulkan.h>

static const int ROUNDS = 40;

static std::string how, trap;
static thread_local bool is_armed;
static std::jmp_buf after_call;
static sem_t has_left, may_go_on;

static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;

extern "C" void ittg_driver_callback(const char *function)
{
    if (!is_armed || trap != function)
        return;
    is_armed = false;
    std::puts("left");
    if (how == "throw")
        throw 1;
    if (how == "jump")
        std::longjmp(after_call, 1);
    pthread_cancel(pthread_self());
    sem_post(&has_left);
    pthread_testcancel();
}

#define ATTEMPT(call)                \
    try {                            \
        if (setjmp(after_call) == 0) \
            call;                    \
    } catch (int) {                  \
    }

static VkCommandBuffer begin(VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                     level, 1};
    VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo begin_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0,
                                        &inherited};
    VkCommandBuffer buffer;
    vkAllocateCommandBuffers(device, &info, &buffer);
    ATTEMPT(vkBeginCommandBuffer(buffer, &begin_info));
    return buffer;
}

static void play_round()
{
    VkCommandBuffer secondary = begin(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    vkEndCommandBuffer(secondary);
    VkCommandBuffer primary = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    ATTEMPT(vkCmdExecuteCommands(primary, 1, &secondary));
    vkEndCommandBuffer(primary);

    VkSubmitInfo batch{VK_STRUCTURE_TYPE_SUBMIT_INFO};
    batch.commandBufferCount = 1;
    batch.pCommandBuffers = &primary;
    ATTEMPT(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

static void *play_first(void *)
{
    is_armed = true;
    for (int round = 0; round < ROUNDS && is_armed; round++)
        play_round();
    sem_post(&has_left);
    sem_wait(&may_go_on);
    play_round();
    return nullptr;
}

static void create_pool()
{
    VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    vkCreateCommandPool(device, &info, nullptr, &pool);
}

int main(int, char **argv)
{
    how = argv[1];
    trap = argv[2];
    VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    vkCreateInstance(&instance_info, nullptr, &instance);
    uint32_t count = 1;
    VkPhysicalDevice gpu;
    vkEnumeratePhysicalDevices(instance, &count, &gpu);
    float priority = 1;
    VkDeviceQueueCreateInfo queue_info{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1,
                                   &queue_info};
    vkCreateDevice(gpu, &device_info, nullptr, &device);
    vkGetDeviceQueue(device, 0, 0, &queue);
    create_pool();

    sem_init(&has_left, 0, 0);
    sem_init(&may_go_on, 0, 0);
    pthread_t first;
    pthread_create(&first, nullptr, play_first, nullptr);
    sem_wait(&has_left);
    if (how == "cancel")
        pthread_join(first, nullptr);
    for (int round = 0; round < ROUNDS; round++)
        play_round();
    sem_post(&may_go_on);
    if (how != "cancel")
        pthread_join(first, nullptr);

    // The loader keeps its own lock after this, so the device can be used, but not destroyed.
    if (trap == "vkDestroyDevice") {
        is_armed = true;
        ATTEMPT(vkDestroyDevice(device, nullptr));
        create_pool();
        play_round();
        std::fflush(stdout);
        std::_Exit(0);
    }
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}
