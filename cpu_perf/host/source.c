#include "cpu_perf/host/source.h"

#include <string.h>

void ittg_cpu_event_add(GPtrArray *events, struct ittg_cpu_event fields, const void *data,
                        size_t size)
{
    size_t data_room = (size / sizeof(uint64_t) + 1) * sizeof(uint64_t);
    size_t registers_size = fields.registers ? sizeof(*fields.registers) : 0;
    size_t name_size = fields.object_name ? strlen(fields.object_name) + 1 : 0;
    struct ittg_cpu_event *event =
        g_malloc(sizeof(*event) + data_room + registers_size + name_size);

    *event = fields;
    event->size = (uint32_t)size;
    if (size)
        memcpy(event->data, data, size);
    event->data[size] = '\0';
    if (fields.registers)
        event->registers = memcpy(event->data + data_room, fields.registers, registers_size);
    if (fields.object_name)
        event->object_name =
            memcpy(event->data + data_room + registers_size, fields.object_name, name_size);
    g_ptr_array_add(events, event);
}
