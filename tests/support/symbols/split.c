/* Spends three quarters of its time in one function, and the rest in another. It needs no library,
 * so it can be built for Windows too. The rounds are short, so a busy machine slows both alike. */
#ifndef ROUNDS
#define ROUNDS 24
#endif

#define APART __attribute__((noinline))
#define PART 3700000

/* Each turn waits for the last one's product, so where the code lies does not change its speed. */
#define WORK(turns)                                           \
    for (unsigned long long i = 0, x = 3; i < (turns); i++) { \
        x *= x;                                               \
        __asm__ volatile("" : "+r"(x));                       \
    }

__attribute__((always_inline)) static inline void folded_in(void){WORK(PART)}

APART static void three_parts(void){WORK(3ULL * PART)}

APART static void one_part(void)
{
    folded_in();
}

APART static void update(void)
{
    three_parts();
    one_part();
    __asm__ volatile("");
}

int main(void)
{
    for (volatile int round = 0; round < ROUNDS; round++)
        update();
    return 0;
}
