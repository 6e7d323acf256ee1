#include "tests/unit/sampled.h"

#include "capture/format.h"

void put(struct thread *thread, int kind, const void *fields, size_t size, const char *first,
         const char *second)
{
    put_record(thread, (struct ittg_record){kind,
                                            {{fields, size},
                                             {first, first ? strlen(first) + 1 : 0},
                                             {second, second ? strlen(second) + 1 : 0}}});
}

uint32_t function_id(struct process *process, uint64_t address, const char *build_id)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_FUNCTION, .number = address};
    return name_with_facts(process, facts, "/opt/game", build_id);
}

uint32_t add_symbol(struct process *command, uint64_t address, const char *text)
{
    struct ittg_symbol_record symbol = {function_id(command, address, "ab"), 10};

    put(command->definitions, ITTG_RECORD_SYMBOL, &symbol, sizeof(symbol), text, "game.c");
    return symbol.function;
}

void add_place(struct process *command, enum place id, uint32_t function, uint32_t line)
{
    struct ittg_place_record place = {.id = id, .function = function, .line = line};
    put(command->definitions, ITTG_RECORD_PLACE, &place, sizeof(place), line ? "game.c" : "", NULL);
}

struct thread *add_command(struct script *script)
{
    struct process *command = add_process(script, 7, "itt-trace");
    struct ittg_sampled_thread_record thread = {SAMPLED, script->process->pid,
                                                script->thread->writer.chunk->tid};

    put(command->definitions, ITTG_RECORD_OBSERVER, NULL, 0, NULL, NULL);
    put(command->definitions, ITTG_RECORD_SAMPLED_THREAD, &thread, sizeof(thread), "game", "game");
    add_place(command, MAIN, add_symbol(command, 0x10, "main"), 11);
    add_place(command, WALK, add_symbol(command, 0x20, "walk"), 21);
    add_place(command, WALK_LOOP, function_id(command, 0x20, "ab"), 22);
    add_place(command, DRAW, add_symbol(command, 0x30, "draw"), 31);
    add_place(command, STRIPPED, function_id(command, 0, ""), 0);
    return add_thread(command);
}

void add_state(struct thread *stream, int64_t begin_ns, int64_t end_ns, uint32_t state)
{
    struct ittg_thread_state_record record = {ORIGIN_NS + begin_ns, ORIGIN_NS + end_ns, SAMPLED,
                                              state};
    put(stream, ITTG_RECORD_THREAD_STATE, &record, sizeof(record), NULL, NULL);
}
