#include "tests/support/gl/scenarios.h"

int main(int argc, char **argv)
{
    return play_scenario(argc - 1, argv + 1);
}
