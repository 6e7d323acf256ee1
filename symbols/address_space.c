#include "symbols/address_space.h"

#include "util/order.h"

struct code_mapping {
    struct ittg_mapped_range range;
    struct ittg_module *module;
    uint64_t bias;
    bool has_bias; /* Finding it reads the file, and most are never sampled. */
};

struct ittg_address_space {
    GArray *mappings; /* In order, with no overlap. */
};

static struct code_mapping *mapping_at(const struct ittg_address_space *space, guint index)
{
    return &g_array_index(space->mappings, struct code_mapping, index);
}

struct ittg_address_space *ittg_address_space_new(const struct ittg_address_space *parent)
{
    struct ittg_address_space *space = g_new(struct ittg_address_space, 1);

    space->mappings = parent ? g_array_copy(parent->mappings)
                             : g_array_new(false, false, sizeof(struct code_mapping));
    return space;
}

void ittg_address_space_free(struct ittg_address_space *space)
{
    g_array_unref(space->mappings);
    g_free(space);
}

static guint first_ending_after(const struct ittg_address_space *space, uint64_t address)
{
    const struct code_mapping *mappings = (const struct code_mapping *)space->mappings->data;
    return (guint)ITTG_FIRST_AT_LEAST(mappings, space->mappings->len, range.end, address + 1);
}

static struct code_mapping *find_mapping(const struct ittg_address_space *space, uint64_t address)
{
    guint index = first_ending_after(space, address);
    return index < space->mappings->len && mapping_at(space, index)->range.begin <= address
               ? mapping_at(space, index)
               : NULL;
}

static void insert(struct ittg_address_space *space, struct code_mapping mapping)
{
    if (mapping.range.begin < mapping.range.end)
        g_array_insert_val(space->mappings, first_ending_after(space, mapping.range.begin),
                           mapping);
}

static void replace(struct ittg_address_space *space, const struct ittg_mapped_range *range,
                    struct ittg_module *module)
{
    for (guint i; (i = first_ending_after(space, range->begin)) < space->mappings->len &&
                  mapping_at(space, i)->range.begin < range->end;) {
        struct code_mapping below = *mapping_at(space, i), above = below;
        g_array_remove_index(space->mappings, i);
        below.range.end = range->begin;
        above.range.offset += range->end - above.range.begin;
        above.range.begin = range->end;
        insert(space, below);
        insert(space, above);
    }
    insert(space, (struct code_mapping){.range = *range, .module = module});
}

static bool is_image(struct ittg_module *module)
{
    return module && ittg_module_image_size(module);
}

/* Wine maps a PE file's header, and then maps or copies its sections to their places after it. */
void ittg_address_space_map(struct ittg_address_space *space, const struct ittg_mapped_range *range,
                            struct ittg_module *module)
{
    const struct code_mapping *old = find_mapping(space, range->begin);
    bool is_within = old && old->range.end >= range->end;
    struct ittg_mapped_range whole = *range;

    if (is_image(module) && range->offset == 0) {
        whole.end = whole.begin + ittg_module_image_size(module);
    } else if (is_image(module) || !module) {
        if (is_within && (!old->module || is_image(old->module)))
            return;
        /* The kernel lists a copied section as one range with any like memory that follows it. */
        if (old && is_image(old->module))
            whole.begin = old->range.end;
        module = NULL;
    }
    if (!is_within || old->module != module ||
        old->range.begin - old->range.offset != range->begin - range->offset)
        replace(space, &whole, module);
}

static struct ittg_code_address address_in(struct code_mapping *mapping, uint64_t address)
{
    if (mapping->module && !mapping->has_bias) {
        mapping->bias =
            ittg_module_bias(mapping->module, mapping->range.begin, mapping->range.offset);
        mapping->has_bias = true;
    }
    return (struct ittg_code_address){mapping->module, address - mapping->bias};
}

struct ittg_code_address ittg_address_space_locate(struct ittg_address_space *space,
                                                   uint64_t address)
{
    struct code_mapping *mapping = find_mapping(space, address);
    return mapping ? address_in(mapping, address) : (struct ittg_code_address){0};
}

/* Linkers put a file's variables after its code. */
struct ittg_symbol *ittg_address_space_find_variable(struct ittg_address_space *space,
                                                     uint64_t address, uint64_t *offset)
{
    guint after = first_ending_after(space, address);
    struct ittg_code_address data =
        after ? address_in(mapping_at(space, after - 1), address) : (struct ittg_code_address){0};
    struct ittg_symbol *variable =
        data.module ? ittg_module_find_variable(data.module, data.address) : NULL;

    *offset = variable ? data.address - variable->address : 0;
    return variable;
}
