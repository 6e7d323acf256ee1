/* Someone else's collector. It appends a line per call to ./foreign.log: the call, the domain and
 * the name, with tabs between. */
#include "itt/api/abi.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int log_file = -1;

static void log_call(const char *call, const __itt_domain *domain, const __itt_string_handle *name)
{
    dprintf(log_file, "%s\t%s\t%s\n", call, domain->nameA, name ? name->strA : "");
}

static __itt_domain *domain_create(const char *name)
{
    __itt_domain *domain = malloc(sizeof(*domain));
    if (domain)
        *domain = (__itt_domain){.flags = 1, .nameA = strdup(name)};
    return domain;
}

static __itt_string_handle *string_handle_create(const char *text)
{
    __itt_string_handle *handle = malloc(sizeof(*handle));
    if (handle)
        *handle = (__itt_string_handle){.strA = strdup(text)};
    return handle;
}

static void task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                       __itt_string_handle *name)
{
    (void)id;
    (void)parent;
    log_call("task_begin", domain, name);
}

static void task_end(const __itt_domain *domain)
{
    log_call("task_end", domain, NULL);
}

static void frame_begin(const __itt_domain *domain, __itt_id *id)
{
    (void)id;
    log_call("frame_begin", domain, NULL);
}

static void frame_end(const __itt_domain *domain, __itt_id *id)
{
    (void)id;
    log_call("frame_end", domain, NULL);
}

__attribute__((visibility("default"))) ittg_itt_init_function __itt_api_init;

void __itt_api_init(struct ittg_itt_global *global, int groups)
{
    static const struct {
        const char *name;
        void *function;
    } calls[] = {
        {"__itt_domain_create", domain_create},
        {"__itt_string_handle_create", string_handle_create},
        {"__itt_task_begin", task_begin},
        {"__itt_task_end", task_end},
        {"__itt_frame_begin_v3", frame_begin},
        {"__itt_frame_end_v3", frame_end},
    };

    (void)groups;
    if (log_file < 0)
        log_file = open("foreign.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    for (const struct ittg_itt_row *row = global->rows; row->name; row++) {
        *row->slot = row->null_function;
        for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
            if (strcmp(row->name, calls[i].name) == 0)
                *row->slot = calls[i].function;
        }
    }
}
