#include "runtime/gpu_pass_name.h"

#include "runtime/runtime.h"

#include <string.h>

#define LONGEST_FORMAT 40

/* Dynamic rendering is named at every pass, where printf would cost more than the stamps. */
static char *add_number(char *end, uint32_t number)
{
    char digits[10];
    size_t first = sizeof(digits);
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(end, digits + first, sizeof(digits) - first);
}

static char *add_colours(char *end, const struct ittg_gpu_attachments *attachments)
{
    const char *const *colours = attachments->colours;
    for (uint32_t first = 0, next; first < attachments->colour_count; first = next) {
        next = first + 1;
        while (next < attachments->colour_count && strcmp(colours[next], colours[first]) == 0)
            next++;
        end = stpcpy(end, first ? "+" : "");
        end = mempcpy(end, colours[first], strnlen(colours[first], LONGEST_FORMAT));
        if (next - first > 1)
            end = add_number(stpcpy(end, "*"), next - first);
    }
    return end;
}

uint32_t ittg_gpu_pass_name(const struct ittg_gpu_attachments *attachments, const char *domain,
                            uint32_t flags)
{
    char text[ITTG_GPU_MAX_COLOURS * (LONGEST_FORMAT + 3) + 64], *end = text;
    const char *other = attachments->has_depth     ? "depth"
                        : attachments->has_stencil ? "stencil"
                                                   : NULL;

    if (attachments->width) {
        end = stpcpy(add_number(end, attachments->width), "x");
        end = stpcpy(add_number(end, attachments->height), " ");
    }
    end = add_colours(end, attachments);
    if (other && attachments->colour_count)
        end = stpcpy(stpcpy(end, "+"), other);
    else if (!attachments->colour_count)
        end = other ? stpcpy(stpcpy(end, other), " only") : stpcpy(end, "no attachments");
    if (attachments->samples > 1)
        end = stpcpy(add_number(stpcpy(end, " "), attachments->samples), "xMSAA");
    *end = '\0';
    return ittg_gpu_pass_name_of_text(text, domain, flags);
}

uint32_t ittg_gpu_pass_name_of_text(const char *text, const char *domain, uint32_t flags)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_GPU_PASS,
                                    .flags = flags | ITTG_NAME_NUMBERED_BY_ORDER};
    return ittg_run_has_finished() ? 0 : ittg_define_name_with(facts, domain, text);
}
