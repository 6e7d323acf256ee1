/* The map that the layer and the GL hooks look their state up in. */
#include "tests/unit/unit.h"
#include "util/handle_map.h"

#define KEYS 1000u
#define CHURNS 300000u

static bool out_of_memory;

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size)
{
    return out_of_memory ? NULL : __real_calloc(count, size);
}

/* Consecutive keys would hardly collide, so these are scrambled. None is zero. */
static uint64_t key_of(uint32_t number)
{
    uint64_t key = (number + 1) * UINT64_C(0xd1342543de82ef95);
    return key ^ key >> 29;
}

static void *value_of(uint32_t number)
{
    static char values[KEYS];
    return &values[number];
}

static void put_range(struct ittg_handle_map *map, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        assert_true(ittg_handle_map_put(map, key_of(i), value_of(i)));
}

static void values_are_found_replaced_and_removed(void **state)
{
    (void)state;
    struct ittg_handle_map map = {0};
    assert_null(ittg_handle_map_find(&map, 1));
    assert_null(ittg_handle_map_remove(&map, 1));
    assert_false(ittg_handle_map_put(&map, 0, value_of(0)));

    put_range(&map, KEYS);
    assert_true(ittg_handle_map_put(&map, key_of(0), value_of(1)));
    assert_int_equal(map.count, KEYS);
    assert_null(ittg_handle_map_find(&map, 0));
    assert_ptr_equal(ittg_handle_map_remove(&map, key_of(0)), value_of(1));
    for (uint32_t i = 3; i < KEYS; i += 3)
        assert_ptr_equal(ittg_handle_map_remove(&map, key_of(i)), value_of(i));
    for (uint32_t i = 0; i < KEYS; i++)
        assert_ptr_equal(ittg_handle_map_find(&map, key_of(i)), i % 3 ? value_of(i) : NULL);
    ittg_handle_map_finish(&map, NULL);
    assert_int_equal(map.count, 0);
    assert_null(ittg_handle_map_find(&map, key_of(1)));
}

static bool take_unless_fourth(void *value, void *taken)
{
    bool take = ((char *)value - (char *)value_of(0)) % 4;
    *(uint32_t *)taken += take;
    return take;
}

static void removing_by_a_test_takes_each_match_once(void **state)
{
    (void)state;
    for (uint32_t count = 0; count <= KEYS; count += 4) {
        struct ittg_handle_map map = {0};
        uint32_t taken = 0;
        put_range(&map, count);
        ittg_handle_map_remove_if(&map, take_unless_fourth, &taken);
        assert_int_equal(taken, count / 4 * 3);
        for (uint32_t i = 0; i < count; i++)
            assert_ptr_equal(ittg_handle_map_find(&map, key_of(i)), i % 4 ? NULL : value_of(i));
        ittg_handle_map_finish(&map, NULL);
    }
}

static void a_map_that_cannot_grow_keeps_what_it_has(void **state)
{
    (void)state;
    struct ittg_handle_map map = {0};
    uint64_t *added = ittg_handle_map_add(&map, key_of(0), sizeof(*added));
    assert_int_equal(*added, 0);

    out_of_memory = true;
    assert_null(ittg_handle_map_add(&map, key_of(1), 1));
    uint32_t count = 1;
    while (count < KEYS && ittg_handle_map_put(&map, key_of(count), added))
        count++;
    out_of_memory = false;
    assert_in_range(count, 2, KEYS - 1);
    assert_int_equal(map.count, count);
    for (uint32_t i = 0; i <= count; i++)
        assert_ptr_equal(ittg_handle_map_find(&map, key_of(i)), i < count ? added : NULL);
    ittg_handle_map_finish(&map, NULL);
    free(added);
}

/* Each thread owns some keys, which all have one home slot, so that any removal moves the others.
 */
#define THREADS 4u
#define KEYS_EACH 12u

static struct ittg_handle_map shared;

static uint64_t colliding_key(uint32_t number)
{
    return (uint64_t)(number + 1) << 48;
}

/* Returns how often the map was wrong about one of the thread's own keys. */
static void *churn(void *thread)
{
    uint32_t first = (uint32_t)(uintptr_t)thread * KEYS_EACH;
    uintptr_t wrong = 0;
    for (uint32_t i = first; i < first + KEYS_EACH; i++)
        wrong += !ittg_handle_map_put(&shared, colliding_key(i), value_of(i));
    for (uint32_t round = 0; round < CHURNS / KEYS_EACH; round++) {
        uint32_t moved = first + round % KEYS_EACH;
        wrong += ittg_handle_map_remove(&shared, colliding_key(moved)) != value_of(moved);
        for (uint32_t i = first; i < first + KEYS_EACH; i++)
            wrong += ittg_handle_map_find(&shared, colliding_key(i)) !=
                     (i == moved ? NULL : value_of(i));
        wrong += !ittg_handle_map_put(&shared, colliding_key(moved), value_of(moved));
    }
    return (void *)wrong;
}

static void look_ups_are_right_while_other_threads_add_and_remove(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
    uintptr_t wrong = 0;
    for (uint32_t i = 0; i < THREADS; i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        wrong += (uintptr_t)result;
    }
    assert_int_equal(wrong, 0);
    assert_int_equal(shared.count, THREADS * KEYS_EACH);
    ittg_handle_map_finish(&shared, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_found_replaced_and_removed),
        cmocka_unit_test(removing_by_a_test_takes_each_match_once),
        cmocka_unit_test(a_map_that_cannot_grow_keeps_what_it_has),
        cmocka_unit_test(look_ups_are_right_while_other_threads_add_and_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
