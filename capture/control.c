#include "capture/control.h"

/* The time goes first, so that whoever sees the new word sees a time that is at least as new. */
static bool step(struct ittg_file_header *header, bool to_paused, uint64_t ns)
{
    ittg_aligned_u64 *changed_ns = to_paused ? &header->paused_ns : &header->resumed_ns;
    uint32_t word = ittg_control_word(header), next;
    do {
        if (word == ITTG_CONTROL_FINISHED || ittg_control_is_paused(word) == to_paused)
            return false;
        __atomic_store_n(changed_ns, ns, __ATOMIC_RELAXED);
        next = word + 1 == ITTG_CONTROL_FINISHED ? 1 : word + 1;
    } while (!__atomic_compare_exchange_n(&header->control, &word, next, false, __ATOMIC_SEQ_CST,
                                          __ATOMIC_SEQ_CST));
    return true;
}

bool ittg_control_pause(struct ittg_file_header *header, uint64_t now_ns)
{
    return step(header, true, now_ns);
}

bool ittg_control_resume(struct ittg_file_header *header, uint64_t now_ns)
{
    uint64_t none = 0;
    if (header->duration_ns && ittg_control_word(header) != ITTG_CONTROL_FINISHED)
        __atomic_compare_exchange_n(&header->finish_at_ns, &none, now_ns + header->duration_ns,
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    bool resumed = step(header, false, now_ns);
    __atomic_store_n(&header->resume_at_ns, 0, __ATOMIC_RELAXED);
    return resumed;
}

bool ittg_control_finish(struct ittg_file_header *header, uint64_t now_ns)
{
    ittg_control_pause(header, now_ns);
    uint32_t word = __atomic_exchange_n(&header->control, ITTG_CONTROL_FINISHED, __ATOMIC_SEQ_CST);
    __atomic_store_n(&header->resume_at_ns, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&header->finish_at_ns, 0, __ATOMIC_RELAXED);
    return word != ITTG_CONTROL_FINISHED;
}

bool ittg_control_apply_schedule(struct ittg_file_header *header, uint64_t now_ns)
{
    uint64_t due_ns = __atomic_load_n(&header->resume_at_ns, __ATOMIC_RELAXED);
    bool changed = due_ns && now_ns >= due_ns && ittg_control_resume(header, due_ns);

    due_ns = __atomic_load_n(&header->finish_at_ns, __ATOMIC_RELAXED);
    return (due_ns && now_ns >= due_ns && ittg_control_finish(header, due_ns)) || changed;
}
