/* Every way in which one thread may wait for another, in one shape. One at a time may be in use. */
#ifndef TESTS_SUPPORT_CAUSAL_PRIMITIVES_H
#define TESTS_SUPPORT_CAUSAL_PRIMITIVES_H

struct primitive {
    const char *name;
    void (*close)(void); /* The waker calls this before the waiter starts. */
    void (*wait)(void);
    void (*wake)(void);
};

/* Up to one with no name. */
extern const struct primitive primitives[];

#endif
