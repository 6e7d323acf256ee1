#include "gpu_perf/pauses.h"

#include "capture/control.h"
#include "runtime/counters.h"
#include "util/time.h"

#include <string.h>

static void note_change(struct ittg_pauses *pauses, const struct ittg_run_control *state)
{
    struct ittg_pause_span *latest = pauses->known;
    int64_t paused_ns = (int64_t)state->paused_ns, resumed_ns = (int64_t)state->resumed_ns;

    if (paused_ns != latest->begin_ns) {
        bool resumed_once = state->word - pauses->word == 2 && resumed_ns <= paused_ns;
        if (latest->end_ns == INT64_MAX)
            latest->end_ns = resumed_once ? resumed_ns : pauses->checked_ns;
        memmove(latest + 1, latest, sizeof(pauses->known) - sizeof(*latest));
    }
    *latest = (struct ittg_pause_span){paused_ns, ittg_control_is_paused(state->word) ? INT64_MAX
                                                                                      : resumed_ns};
    pauses->word = state->word;
}

bool ittg_pauses_cover(struct ittg_pauses *pauses, int64_t begin_ns, int64_t end_ns)
{
    int64_t now_ns = (int64_t)ittg_monotonic_ns();
    struct ittg_run_control state = ittg_run_read_control();

    if (state.word != pauses->word)
        note_change(pauses, &state);
    pauses->checked_ns = now_ns;

    for (size_t i = 0; i < ITTG_KNOWN_PAUSES; i++) {
        if (begin_ns >= pauses->known[i].begin_ns && end_ns <= pauses->known[i].end_ns)
            return true;
    }
    return false;
}
