/* Average time per function; this file is built with -finstrument-functions. A look-up by name
 * walks the whole list. The fix keeps a hash table. */
#include "apps/demo/recipes/recipe.h"

#include <stdio.h>
#include <string.h>

#define ENTITIES 5000
#define SCRIPTS 200

static struct entity {
    char name[16];
    int health;
} entities[ENTITIES];

static GHashTable *by_name;

static struct entity *find_entity(const char *name)
{
    if (recipe_fixed)
        return g_hash_table_lookup(by_name, name);
    struct entity *entity = entities;
    while (strcmp(entity->name, name) != 0)
        entity++;
    return entity;
}

static void heal(struct entity *entity)
{
    entity->health = MIN(entity->health + 1, 100);
}

static void run_scripts(G_GNUC_UNUSED int index)
{
    for (int script = 0; script < SCRIPTS; script++)
        heal(find_entity(entities[script * (ENTITIES / SCRIPTS)].name));
    glClear(GL_COLOR_BUFFER_BIT);
}

static void spawn_entities(void)
{
    by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < ENTITIES; i++) {
        snprintf(entities[i].name, sizeof(entities[i].name), "goblin-%d", i);
        g_hash_table_insert(by_name, entities[i].name, &entities[i]);
    }
}

const struct recipe recipe_entities = {
    .name = "entities", .frames = 100, .start = spawn_entities, .frame = run_scripts};
