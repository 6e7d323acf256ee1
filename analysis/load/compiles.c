/* Which shader or pipeline each compile worked on, by its last name, and which pipeline it was for.
 */
#include "analysis/load/steps.h"
#include "util/order.h"

static struct ittg_compiled_object *object_of(struct ittg_writer *writer, uint32_t number)
{
    struct ittg_compiled_object *object = g_tree_lookup(writer->compiled, GUINT_TO_POINTER(number));

    if (!object) {
        object = g_new(struct ittg_compiled_object, 1);
        *object = (struct ittg_compiled_object){.named_ns = INT64_MIN, .name = ITTG_NO_INDEX};
        g_tree_insert(writer->compiled, GUINT_TO_POINTER(number), object);
    }
    return object;
}

void ittg_load_object_name(struct ittg_writer *writer, uint32_t object, uint32_t name, int64_t ns)
{
    struct ittg_compiled_object *named = object_of(writer, object);

    if (ns >= named->named_ns) {
        named->named_ns = ns;
        named->name = name;
    }
}

void ittg_load_object_part(struct ittg_writer *writer, uint32_t object, uint32_t part)
{
    struct ittg_compiled_object *used = part < object ? object_of(writer, part) : NULL;

    if (used && (!used->owner || object < used->owner))
        used->owner = object;
}

ITTG_DEFINE_ORDER(compare_compiles, struct ittg_loaded_compile, ITTG_BY(ns))

void ittg_load_compiles(struct ittg_loader *loader, struct ittg_writer *writer)
{
    GTreeNode *node = g_tree_node_last(writer->compiled);

    /* An owner has a higher number than its parts, and so is settled first. */
    for (; node; node = g_tree_node_previous(node)) {
        struct ittg_compiled_object *object = g_tree_node_value(node);
        object->pipeline =
            object->owner ? object_of(writer, object->owner)->pipeline : object->name;
    }
    g_array_sort(writer->compiles, compare_compiles);
    for (guint i = 0; i < writer->compiles->len; i++) {
        struct ittg_loaded_compile *loaded =
            &g_array_index(writer->compiles, struct ittg_loaded_compile, i);
        struct ittg_compiled_object *object = object_of(writer, loaded->object);
        loaded->compile.name = object->name;
        loaded->compile.pipeline = object->pipeline;
        loaded->compile.is_creation = !object->owner && !object->is_listed;
        object->is_listed = true;
        g_array_append_val(loader->compiles, loaded->compile);
    }
}
