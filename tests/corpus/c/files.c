/* Frames that wait for the disk. The runner provides levels/cave.pak, which is not in memory. */
#include "tests/corpus/c/game.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEVEL "levels/cave.pak"
#define BLOCK_BYTES 4096
#define LEVEL_BLOCKS 8192
#define BLOCKS_IN_A_HITCH 2000
#define BLOCKS_IN_A_FRAME 200
#define SAVE_CHUNKS 150

/* Each block comes up once, in an order that the kernel cannot read ahead of. */
static off_t scattered_offset(int index)
{
    return (off_t)(index * 2731 % LEVEL_BLOCKS) * BLOCK_BYTES;
}

static int open_archive(void)
{
    int archive = open(LEVEL, O_RDONLY);
    CHECK(archive >= 0 && posix_fadvise(archive, 0, 0, POSIX_FADV_RANDOM) == 0);
    return archive;
}

NAMED static void open_level(void)
{
    char block[BLOCK_BYTES];
    int archive = open_archive();
    for (int i = 0; i < BLOCKS_IN_A_HITCH; i++)
        CHECK(pread(archive, block, sizeof(block), scattered_offset(i)) == sizeof(block));
    close(archive);
}

NAMED static void load_sounds(void)
{
    char block[BLOCK_BYTES];
    FILE *archive = fdopen(open_archive(), "rb");
    CHECK(archive);
    for (int i = 0; i < BLOCKS_IN_A_HITCH; i++) {
        CHECK(fseeko(archive, scattered_offset(i), SEEK_SET) == 0);
        CHECK(fread(block, sizeof(block), 1, archive) == 1);
    }
    fclose(archive);
}

NAMED static void touch_meshes(void)
{
    const size_t size = (size_t)LEVEL_BLOCKS * BLOCK_BYTES;
    int archive = open_archive();
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, archive, 0);
    CHECK(bytes != MAP_FAILED && madvise(bytes, size, MADV_RANDOM) == 0);
    for (int i = 0; i < BLOCKS_IN_A_HITCH; i++)
        work_keep(bytes[scattered_offset(i)]);
    munmap(bytes, size);
    close(archive);
}

NAMED static void save_game(void)
{
    static const char chunk[BLOCK_BYTES] = "saved";
    int save = open("slot1.sav", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    CHECK(save >= 0);
    for (int i = 0; i < SAVE_CHUNKS; i++)
        CHECK(write(save, chunk, sizeof(chunk)) == sizeof(chunk) && fsync(save) == 0);
    close(save);
}

NAMED static void stream_terrain(int frame)
{
    static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
    static int archive;
    if (frame == 0)
        archive = open(LEVEL, O_RDONLY | O_DIRECT);
    for (int i = 0; i < BLOCKS_IN_A_FRAME; i++)
        CHECK(pread(archive, block, sizeof(block), scattered_offset(i)) == sizeof(block));
}

static void game_with_hitch(int frame, void (*stall)(void))
{
    if (frame == HITCH_FRAME)
        stall();
    update_physics(8);
}

static void game_that_reads(int frame)
{
    game_with_hitch(frame, open_level);
}

static void game_that_uses_stdio(int frame)
{
    game_with_hitch(frame, load_sounds);
}

static void game_that_maps(int frame)
{
    game_with_hitch(frame, touch_meshes);
}

static void frame_that_saves(int frame)
{
    game_with_hitch(frame, save_game);
    light_render(frame);
}

const struct scene file_scenes[] = {
    {"streaming-reads", {{"Streamer", stream_terrain}, {NULL, light_render}}, GATE_CONDITION},
    {"hitch-read", {{"Game", game_that_reads}, {NULL, light_render}}, GATE_CONDITION},
    {"hitch-fread", {{"Game", game_that_uses_stdio}, {NULL, light_render}}, GATE_SEMAPHORE},
    {"hitch-page-faults", {{"Game", game_that_maps}, {NULL, light_render}}, GATE_CONDITION},
    {"hitch-fsync", {{NULL, frame_that_saves}}},
    {0},
};
