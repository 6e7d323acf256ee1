#include "tests/unit/sample_events.h"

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

struct thread *add_command(struct capture *capture)
{
    struct process *command = add_observer(capture);

    add_sampled_thread(command, SAMPLED, capture->process->pid, capture->thread->writer.chunk->tid,
                       "game");
    add_place(command, MAIN, add_symbol(command, 0x10, "main"), 11);
    add_place(command, WALK, add_symbol(command, 0x20, "walk"), 21);
    add_place(command, WALK_LOOP, function_id(command, 0x20, "ab"), 22);
    add_place(command, DRAW, add_symbol(command, 0x30, "draw"), 31);
    add_place(command, STRIPPED, function_id(command, 0, ""), 0);
    return add_thread(command);
}

void add_state(struct thread *stream, int64_t begin_ns, int64_t end_ns, uint32_t state)
{
    add_thread_state(stream, SAMPLED, begin_ns, end_ns, state);
}
