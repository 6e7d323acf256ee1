/* Which generated method and line was at an address at a time. */
#include "analysis/code.h"
#include "tests/unit/capture_fixture.h"

struct code {
    enum ittg_code_action action;
    uint32_t method;
    uint64_t address;
    uint32_t size;
    const char *name;
    uint32_t parent, compiler;
};

static struct ittg_code_record record_of(int64_t ns, struct code code)
{
    return (struct ittg_code_record){cpu_ticks(ns), code.address, code.size,   code.compiler,
                                     code.method,   code.parent,  code.action, 0};
}

static void put_code(struct process *process, int64_t ns, struct code code)
{
    struct ittg_code_record record = record_of(ns, code);
    const char *name = code.name ?: "";

    put_record(
        process->definitions,
        (struct ittg_record){ITTG_RECORD_CODE,
                             {{&record, sizeof(record)}, {name, strlen(name) + 1}, {"\0", 2}}});
}

static void put_line(struct process *process, int64_t ns, struct code code,
                     struct ittg_code_line line)
{
    struct ittg_code_record record = record_of(ns, code);

    record.action = ITTG_CODE_LINES;
    put_record(
        process->definitions,
        (struct ittg_record){ITTG_RECORD_CODE, {{&record, sizeof(record)}, {&line, sizeof(line)}}});
}

#define CODE(action, ...) ((struct code){ITTG_CODE_##action, __VA_ARGS__, .compiler = 0})

static struct ittg_code_hit hit_at(const struct capture *capture, uint64_t address, int64_t ns)
{
    return ittg_code_find(capture->timeline, 0, address, ORIGIN_NS + ns);
}

static const char *name_in(const struct capture *capture, uint32_t process, uint64_t address,
                           int64_t ns)
{
    struct ittg_code_hit hit = ittg_code_find(capture->timeline, process, address, ORIGIN_NS + ns);
    return hit.range ? hit.range->name : "-";
}

#define assert_name(address, ns, name) assert_string_equal(name_in(capture, 0, address, ns), name)

static void a_reused_address_has_the_name_of_its_time(void **state)
{
    struct capture *capture = *state;

    put_code(capture->process, 100, CODE(LOAD, 1, 0x1000, 0x100, "old"));
    put_code(capture->process, 110, CODE(LOAD, 1, 0x5000, 1, "a second name"));
    put_code(capture->process, 200, CODE(LOAD, 2, 0x10ff, 0x20, "new"));
    put_code(capture->process, 300, CODE(UNLOAD, 2));
    load(capture);

    assert_name(0x1000, 99, "-");
    assert_name(0x1000, 100, "old");
    assert_name(0x10ff, 199, "old");
    assert_name(0x1100, 199, "-");
    assert_name(0x0fff, 199, "-");
    assert_name(0x5000, 199, "old");
    assert_name(0x5000, 200, "-");
    assert_name(0x1000, 200, "-");
    assert_name(0x10ff, 200, "new");
    assert_name(0x10ff, 300, "-");
}

static void the_innermost_inline_gives_the_name_and_the_line(void **state)
{
    struct capture *capture = *state;
    struct code outer = CODE(LOAD, 1, 0x1000, 100, "outer");
    struct code inner = CODE(INLINE, 3, 0x1020, 4, "inner", 2);

    put_code(capture->process, 100, outer);
    put_code(capture->process, 110, CODE(INLINE, 2, 0x1010, 32, "middle", 1));
    put_line(capture->process, 100, outer, (struct ittg_code_line){90, 12});
    put_code(capture->process, 120, inner);
    put_line(capture->process, 120, inner, (struct ittg_code_line){4, 77});
    put_line(capture->process, 100, outer, (struct ittg_code_line){8, 11});
    put_code(capture->process, 130, CODE(INLINE, 4, 0x1000, 4, "orphan", 9));
    put_code(capture->process, 200, CODE(UPDATE, 1, 0x1000, 100));
    load(capture);

    assert_int_equal(hit_at(capture, 0x1007, 150).line, 11);
    assert_int_equal(hit_at(capture, 0x1008, 150).line, 12);
    assert_int_equal(hit_at(capture, 0x1000 + 90, 150).line, 0);
    assert_int_equal(hit_at(capture, 0x1023, 150).line, 77);
    assert_string_equal(hit_at(capture, 0x1023, 150).range->parent->parent->name, "outer");
    assert_name(0x1000, 150, "outer");
    assert_name(0x1023, 115, "middle");
    assert_name(0x1024, 150, "middle");
    assert_name(0x1023, 200, "outer");
    assert_int_equal(hit_at(capture, 0x1007, 200).line, 0);
}

static void compilers_number_their_methods_apart(void **state)
{
    struct capture *capture = *state;

    put_code(capture->process, 100, CODE(LOAD, 1, 0x1000, 16, "one's"));
    put_code(capture->process, 100, (struct code){ITTG_CODE_LOAD, 1, 0x2000, 16, "other's", 0, 7});
    put_code(capture->process, 200, CODE(UNLOAD, 1));
    put_code(capture->process, 300, CODE(UNLOAD_ALL, 0));
    load(capture);

    assert_name(0x1000, 250, "-");
    assert_name(0x2000, 250, "other's");
    assert_name(0x2000, 300, "-");
}

static void a_child_has_the_code_from_before_its_fork(void **state)
{
    struct capture *capture = *state;
    struct process *child = add_process(capture, 200, "child");

    add_process(capture, 300, "stranger");
    name_with_facts(child, (struct ittg_name_facts){ITTG_CATEGORY_CODE_OWNER, .number = 1}, "", "");
    put_code(capture->process, -50, CODE(LOAD, 1, 0x1000, 16, "inherited"));
    put_code(capture->process, 100, CODE(LOAD, 2, 0x1000, 16, "parent's"));
    put_code(child, 200, CODE(LOAD, 2, 0x1000, 16, "child's"));
    load(capture);

    assert_string_equal(name_in(capture, 1, 0x1000, 150), "inherited");
    assert_string_equal(name_in(capture, 1, 0x1000, 250), "child's");
    assert_string_equal(name_in(capture, 2, 0x1000, 150), "-");
    assert_name(0x1000, 250, "parent's");
}

/* The model is an array that holds the method at each address. */
static void random_loads_agree_with_a_model(void **state)
{
    enum {
        SPACE = 512,
        LOADS = 400,
        BASE = (1 << 20) - SPACE / 2
    };
    static uint32_t owners[LOADS + 1][SPACE];
    struct capture *capture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    for (uint32_t method = 1; method <= LOADS; method++) {
        int size = g_rand_int_range(random, 1, 2 << method % 7);
        int start = g_rand_int_range(random, 0, SPACE - size);
        g_autofree char *name = g_strdup_printf("%u", method);
        bool replaced[LOADS + 1] = {0};

        put_code(capture->process, method * 10, CODE(LOAD, method, BASE + start, size, name));
        for (int i = start; i < start + size; i++)
            replaced[owners[method - 1][i]] = true;
        for (int i = 0; i < SPACE; i++) {
            uint32_t before = owners[method - 1][i];
            owners[method][i] = i >= start && i < start + size ? method
                                : replaced[before]             ? 0
                                                               : before;
        }
    }
    load(capture);

    for (int step = 0; step <= LOADS; step++) {
        for (int i = 0; i < SPACE; i++)
            assert_int_equal(strtoul(name_in(capture, 0, BASE + i, step * 10 + 5), NULL, 10),
                             owners[step][i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_reused_address_has_the_name_of_its_time),
        CAPTURE_TEST(the_innermost_inline_gives_the_name_and_the_line),
        CAPTURE_TEST(compilers_number_their_methods_apart),
        CAPTURE_TEST(a_child_has_the_code_from_before_its_fork),
        CAPTURE_TEST(random_loads_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
