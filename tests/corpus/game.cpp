/* game-cpp SCENE plays one scene that is built on the C++ library's threads. */
extern "C" {
#include "tests/corpus/engine/renderer.h"
#include "tests/corpus/engine/work.h"
}

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <iostream>
#include <latch>
#include <map>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

namespace engine
{

static void name_thread(const std::string &name)
{
    pthread_setname_np(pthread_self(), name.c_str());
}

struct World {
    NAMED void simulate(double ms)
    {
        WORK(ms);
    }
    NAMED void find_paths(double ms)
    {
        WORK(ms);
    }
    NAMED void skin_mesh(double ms)
    {
        WORK(ms);
    }
    NAMED void rebuild_index(double ms)
    {
        WORK(ms);
    }
    NAMED void render()
    {
        WORK(2);
        renderer_draw();
    }
};

class JobSystem
{
  public:
    explicit JobSystem(int worker_count)
    {
        for (int i = 0; i < worker_count; i++)
            workers.emplace_back([this, i](std::stop_token stop) {
                name_thread("Worker " + std::to_string(i));
                while (auto job = take(stop))
                    job();
            });
    }

    void run_all(const std::vector<std::function<void()>> &batch)
    {
        /* Shared, since the last job may still be in count_down when the wait is over. */
        auto done = std::make_shared<std::latch>(batch.size());
        {
            std::scoped_lock lock(mutex);
            for (const auto &job : batch)
                jobs.push_back([&job, done] {
                    job();
                    done->count_down();
                });
        }
        has_jobs.notify_all();
        done->wait();
    }

  private:
    std::function<void()> take(std::stop_token stop)
    {
        std::unique_lock lock(mutex);
        if (!has_jobs.wait(lock, stop, [this] { return !jobs.empty(); }))
            return nullptr;
        auto job = std::move(jobs.front());
        jobs.pop_front();
        return job;
    }

    std::mutex mutex;
    std::condition_variable_any has_jobs;
    std::deque<std::function<void()>> jobs;
    std::vector<std::jthread> workers;
};

} // namespace engine

static engine::World world;

/* Each frame has one job of finding paths, which any worker may take, and many small ones. */
static void play_jobs(double (*paths_ms)(int frame), int meshes)
{
    engine::JobSystem jobs(2);
    for (int frame = 0; frame < work_frames(); frame++) {
        std::vector<std::function<void()>> batch{[=] { world.find_paths(paths_ms(frame)); }};
        batch.insert(batch.end(), meshes, [] { world.skin_mesh(0.25); });
        jobs.run_all(batch);
        world.render();
    }
}

static void jobs_with_a_long_one()
{
    play_jobs([](int) { return 9.0; }, 12);
}

static void jobs_of_one_size()
{
    play_jobs([](int) { return 0.25; }, 64);
}

static void jobs_with_a_hitch()
{
    play_jobs([](int frame) { return frame == HITCH_FRAME ? 80.0 : 1.0; }, 40);
}

static void wait_until_above(const std::atomic<int> &counter, int limit)
{
    for (int seen; (seen = counter.load()) <= limit;)
        counter.wait(seen);
}

static void stages_on_atomics()
{
    std::atomic<int> simulated = 0, rendered = 0;
    std::jthread simulation([&] {
        engine::name_thread("Simulation");
        for (int frame = 0; frame < work_frames(); frame++) {
            wait_until_above(rendered, frame - 2);
            world.simulate(8);
            world.skin_mesh(2);
            simulated++;
            simulated.notify_one();
        }
    });
    for (int frame = 0; frame < work_frames(); frame++) {
        wait_until_above(simulated, frame);
        world.render();
        rendered++;
        rendered.notify_one();
    }
}

static void stages_at_a_barrier()
{
    std::barrier swap_buffers(2);
    std::jthread simulation([&] {
        engine::name_thread("Simulation");
        for (int frame = 0; frame < work_frames(); frame++) {
            world.simulate(10);
            swap_buffers.arrive_and_wait();
        }
    });
    for (int frame = 0; frame < work_frames(); frame++) {
        world.render();
        swap_buffers.arrive_and_wait();
    }
}

static void hitch_at_a_future()
{
    std::future<void> paths;
    for (int frame = 0; frame < work_frames(); frame++) {
        if (frame == HITCH_FRAME - 1)
            paths = std::async(std::launch::async, [] {
                engine::name_thread("Pathfinder");
                world.find_paths(90);
            });
        if (frame == HITCH_FRAME)
            paths.get();
        world.simulate(6);
        world.render();
    }
}

static void thread_for_each_frame()
{
    for (int frame = 0; frame < work_frames(); frame++) {
        auto paths = std::async(std::launch::async, [] {
            engine::name_thread("Pathfinder");
            world.find_paths(9);
        });
        world.skin_mesh(1);
        paths.get();
        world.render();
    }
}

static void hitch_in_timed_waits()
{
    for (int frame = 0; frame < work_frames(); frame++) {
        if (frame == HITCH_FRAME) {
            auto index = std::async(std::launch::async, [] {
                engine::name_thread("Indexer");
                world.rebuild_index(80);
            });
            while (index.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready)
                continue;
        }
        world.simulate(6);
        world.render();
    }
}

static void hitch_at_a_shared_mutex()
{
    std::shared_mutex index;
    std::promise<void> stale;
    std::jthread indexer([&] {
        engine::name_thread("Indexer");
        stale.get_future().wait();
        std::unique_lock writing(index);
        world.rebuild_index(80);
    });
    for (int frame = 0; frame < work_frames(); frame++) {
        if (frame == HITCH_FRAME)
            stale.set_value();
        world.simulate(6);
        std::shared_lock reading(index);
        world.render();
    }
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenes = {
        {"cpp-jobs-long", jobs_with_a_long_one},
        {"cpp-jobs-even", jobs_of_one_size},
        {"cpp-atomic-wait", stages_on_atomics},
        {"cpp-barrier", stages_at_a_barrier},
        {"cpp-async", thread_for_each_frame},
        {"cpp-hitch-timed-waits", hitch_in_timed_waits},
        {"cpp-hitch-job", jobs_with_a_hitch},
        {"cpp-hitch-future", hitch_at_a_future},
        {"cpp-hitch-shared-mutex", hitch_at_a_shared_mutex},
    };
    if (argc != 2 || !scenes.contains(argv[1])) {
        std::cerr << "usage: game-cpp SCENE\n";
        return 2;
    }
    scenes.at(argv[1])();
    renderer_close();
}
