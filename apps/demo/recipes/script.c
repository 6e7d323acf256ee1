/* JIT code: a script's `tile % 256` is compiled to a division. The fix compiles it to a mask. */
#include "apps/demo/recipes/recipe.h"

#include <jitprofiling.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define TILES 2000000

static unsigned (*wrap_tiles)(unsigned count);

/* The frame pointer lets a sampler find the callers of generated code. */
static const guint8 prologue[] = {
    0x55,                   /* push rbp */
    0x48, 0x89, 0xe5,       /* mov rbp, rsp */
    0xb9, 0,    1,    0, 0, /* mov ecx, 256 */
};

static const guint8 loop_with_division[] = {
    0x01, 0xf8, /* again: add eax, edi */
    0x31, 0xd2, /* xor edx, edx */
    0xf7, 0xf1, /* div ecx */
    0x89, 0xd0, /* mov eax, edx */
    0xff, 0xcf, /* dec edi */
    0x75, 0xf4, /* jnz again */
};

static const guint8 loop_with_mask[] = {
    0x01, 0xf8,       /* again: add eax, edi */
    0x0f, 0xb6, 0xc0, /* movzx eax, al */
    0xff, 0xcf,       /* dec edi */
    0x75, 0xf7,       /* jnz again */
};

static const guint8 epilogue[] = {0x5d, 0xc3}; /* pop rbp; ret */

static void compile(void)
{
    guint8 *code = MAP_FAILED;
#ifdef __x86_64__
    code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
    if (code == MAP_FAILED) {
        fputs("itt-trace-recipe: this one needs x86-64, and leave to generate code\n", stderr);
        exit(1);
    }
    guint8 *end = mempcpy(code, prologue, sizeof(prologue));
    end = recipe_fixed ? mempcpy(end, loop_with_mask, sizeof(loop_with_mask))
                       : mempcpy(end, loop_with_division, sizeof(loop_with_division));
    end = mempcpy(end, epilogue, sizeof(epilogue));
    wrap_tiles = (__typeof__(wrap_tiles))code;

    LineNumberInfo lines[] = {{sizeof(prologue), 6}, {end - code, 7}};
    iJIT_Method_Load method = {.method_id = iJIT_GetNewMethodID(),
                               .method_name = "wrap_tiles",
                               .method_load_address = code,
                               .method_size = end - code,
                               .line_number_size = G_N_ELEMENTS(lines),
                               .line_number_table = lines,
                               .source_file_name = "world.script"};
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &method);
}

static void frame(G_GNUC_UNUSED int index)
{
    RECIPE_TASK("Run scripts");
    wrap_tiles(TILES);
    glClear(GL_COLOR_BUFFER_BIT);
}

const struct recipe recipe_script = {
    .name = "script", .frames = 100, .start = compile, .frame = frame};
