#include "symbols/pe/llvm_symbolizer.h"

#include "capture/writer.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "llvm-symbolizer"
#define IMAGE_NAME "image"
#define ARGUMENTS_NAME "arguments"

static const char *text_in(json_object *entry, const char *key)
{
    const char *text = json_object_get_string(json_object_object_get(entry, key));
    g_autofree char *cut = g_strndup(text ?: "", ITTG_MAX_TEXT);

    return g_intern_string(cut);
}

static struct ittg_source_line line_in(json_object *entry, const char *file, const char *line)
{
    return (struct ittg_source_line){
        text_in(entry, file), (uint32_t)json_object_get_int(json_object_object_get(entry, line))};
}

/* An answer's frames begin with the innermost. */
static GArray *parse_answer(json_object *answer)
{
    GArray *frames = g_array_new(false, false, sizeof(struct ittg_source_frame));
    json_object *list = json_object_object_get(answer, "Symbol");
    size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;

    for (size_t i = count; i-- > 0 && frames->len < ITTG_MAX_SAMPLE_DEPTH;) {
        json_object *entry = json_object_array_get_idx(list, i);
        struct ittg_source_frame frame = {text_in(entry, "FunctionName"),
                                          line_in(entry, "StartFileName", "StartLine"),
                                          .at = line_in(entry, "FileName", "Line")};
        frame.begins.file = *frame.begins.file ? frame.begins.file : frame.at.file;
        g_array_append_val(frames, frame);
    }
    return frames;
}

/* The program looks for a PDB beside the image. The links lead to the very files that we hold,
 * which may be in a container that has gone. */
static bool add_link(const char *folder, const char *name, int descriptor)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *target = g_strdup_printf("/proc/self/fd/%d", descriptor);

    return symlink(target, path) == 0;
}

static bool write_addresses(const char *folder, const GArray *addresses, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ARGUMENTS_NAME, NULL);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < addresses->len; i++)
        g_string_append_printf(text, "0x%" PRIx64 "\n", g_array_index(addresses, uint64_t, i));
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static char *run_in(const char *folder, const struct ittg_pe_debug_files *files, GError **error)
{
    char *command[] = {PROGRAM, "--output-style=JSON", "--obj=" IMAGE_NAME, "@" ARGUMENTS_NAME,
                       NULL};
    char *no_variables[] = {NULL}; /* They would change its output, or send it to the network. */
    /* Unlike ours, these copies are inherited. */
    int image = dup(files->image), pdb = files->pdb < 0 ? -1 : dup(files->pdb);
    char *output = NULL;

    if (add_link(folder, IMAGE_NAME, image) && (pdb < 0 || add_link(folder, files->pdb_name, pdb)))
        g_spawn_sync(folder, command, no_variables,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL |
                         G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     NULL, NULL, &output, NULL, NULL, error);
    if (image >= 0)
        close(image);
    if (pdb >= 0)
        close(pdb);
    return output;
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
    rmdir(folder);
}

GPtrArray *ittg_llvm_symbolizer_run(const struct ittg_pe_debug_files *files,
                                    const GArray *addresses, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("itt-trace-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *output =
        write_addresses(folder, addresses, error) ? run_in(folder, files, error) : NULL;
    remove_folder(folder);

    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    json_object *all = output ? json_tokener_parse(output) : NULL;
    size_t count = json_object_is_type(all, json_type_array) ? json_object_array_length(all) : 0;
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(answers, parse_answer(json_object_array_get_idx(all, i)));
    json_object_put(all);
    return answers->len == addresses->len ? g_steal_pointer(&answers) : NULL;
}
