// The tests build this with -finstrument-functions, by each compiler, as a program and a plug-in.
#define APART __attribute__((noinline))

namespace game
{

volatile int sink;

struct Guard {
    APART ~Guard()
    {
        sink = sink + 1;
    }
};

template <typename Error> APART void fail(Error error)
{
    throw error;
}

APART void load(int depth)
{
    if (depth > 1)
        load(depth - 1);
    else
        fail(depth);
    sink = depth;
}

APART void guarded()
{
    Guard guard;
    load(3);
}

// Its frame reaches below those that the exception left, so the stack pointer alone cannot tell.
APART void recover()
{
    volatile char large[4096];
    large[sink % sizeof(large)] = 0;
}

} // namespace game

extern "C" APART void run()
{
    for (int i = 0; i < 10; i++) {
        try {
            game::guarded();
        } catch (int) {
            game::recover();
        }
    }
}

int main()
{
    run();
}
