#include "tests/support/gl/functions.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma weak eglGetProcAddress
#pragma weak glXGetProcAddressARB

static const char *route;
static void *system_handle, *gl_handle;
static void *(*get_proc_address)(const char *name);
static struct function *used;

void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void *find_symbol(const char *name, void (*linked)(void))
{
    if (strncmp(route, "linked", strlen("linked")) == 0)
        return (void *)linked;
    if (strcmp(route, "global") == 0)
        return dlsym(RTLD_DEFAULT, name);
    bool of_system = name[0] == 'e' || name[2] == 'X';
    return dlsym(of_system ? system_handle : gl_handle, name);
}

void functions_open(const char *chosen_route, const char *system_library, const char *gl_library)
{
    route = chosen_route;
    if (strncmp(route, "dlsym", strlen("dlsym")) == 0) {
        system_handle = dlopen(system_library, RTLD_LAZY | RTLD_LOCAL);
        gl_handle = dlopen(gl_library, RTLD_LAZY | RTLD_LOCAL);
        require(system_handle && gl_handle, "opening the libraries");
    }
    get_proc_address =
        strstr(system_library, "EGL")
            ? find_symbol("eglGetProcAddress", (void (*)(void))eglGetProcAddress)
            : find_symbol("glXGetProcAddressARB", (void (*)(void))glXGetProcAddressARB);
    require(get_proc_address, "finding GetProcAddress");
}

void functions_close(void)
{
    for (struct function *function = used; function; function = function->next)
        function->address = NULL;
    if (system_handle) {
        dlclose(gl_handle);
        dlclose(system_handle);
    }
}

void *function_use(struct function *function)
{
    void *address = __atomic_load_n(&function->address, __ATOMIC_ACQUIRE);
    if (!address) {
        address = !function->is_extension && !strstr(route, "-proc")
                      ? find_symbol(function->name, function->linked)
                      : get_proc_address(function->name);
        require(address, function->name);
        __atomic_store_n(&function->address, address, __ATOMIC_RELEASE);
    }
    if (!__atomic_fetch_add(&function->calls, 1, __ATOMIC_RELAXED))
        function->next = __atomic_exchange_n(&used, function, __ATOMIC_RELAXED);
    return address;
}

void functions_print_calls(void)
{
    for (const struct function *function = used; function; function = function->next)
        printf("call %s %u\n", function->name, function->calls);
}
