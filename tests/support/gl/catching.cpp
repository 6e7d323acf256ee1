// Gives the scenarios, which are in C, a C++ exception.
extern "C" void throw_exception()
{
    throw 1;
}

extern "C" void catch_exception(void (*function)(int), int argument)
{
    try {
        function(argument);
    } catch (int) {
    }
}
