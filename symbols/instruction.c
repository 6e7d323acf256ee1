/* The opcode maps are those of Intel's Software Developer's Manual, volume 2, appendix A. */
#include "symbols/instruction.h"

#include <string.h>
#include <sys/param.h>

#define LONGEST 15

/* Room for any instruction's opcode and operands, after the most prefixes. */
#define PADDED_SIZE 40

/* An opcode after 0F, and so on, has the number of its map here. */
#define MAP_SHIFT 8
#define VECTOR_FLAG 0x1000

/*
 * What follows each opcode of the first map:
 *   .  nothing            b, w  an immediate of 8 or 16 bits     m     a ModRM byte
 *   o  an address         z     one of the operand size, to 32   B, Z  ModRM and b or z
 *   p  it is a prefix     v     one of the operand size          g     ModRM, and for TEST b or z
 *   x  it is not known
 */
static const char forms[] = "mmmmbz..mmmmbz.x" /* 00 */
                            "mmmmbz..mmmmbz.." /* 10 */
                            "mmmmbzp.mmmmbzp." /* 20 */
                            "mmmmbzp.mmmmbzp." /* 30 */
                            "................" /* 40 */
                            "................" /* 50 */
                            "..xmppppzZbB...." /* 60 */
                            "bbbbbbbbbbbbbbbb" /* 70 */
                            "BZBBmmmmmmmmmmmm" /* 80 */
                            "..........x....." /* 90 */
                            "oooo....bz......" /* a0 */
                            "bbbbbbbbvvvvvvvv" /* b0 */
                            "BBw.xxBZx.w..b.." /* c0 */
                            "mmmmbb..mmmmmmmm" /* d0 */
                            "bbbbbbbbzzxb...." /* e0 */
                            "p.pp..gg......mm" /* f0 */;

struct fields {
    bool short_operand, short_address, repeats;
    unsigned rex;
    unsigned opcode;
    unsigned modrm;
};

static bool is_within(unsigned value, unsigned first, unsigned last)
{
    return value >= first && value <= last;
}

static bool is_among(unsigned byte, const char *bytes)
{
    return is_within(byte, 1, UINT8_MAX) && strchr(bytes, (int)byte);
}

static char form_of(unsigned opcode)
{
    unsigned map = (opcode & ~VECTOR_FLAG) >> MAP_SHIFT, last = opcode & UINT8_MAX;

    if (map != 1)
        return map == 0 ? forms[last] : map == 3 ? 'B' : 'm';
    if (is_among(last, "\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc5\xc6"))
        return 'B';
    if (opcode & VECTOR_FLAG)
        return last == 0x77 ? '.' : 'm';
    if (is_within(last, 0x80, 0x8f))
        return 'z';
    return is_within(last, 0x30, 0x37) || is_within(last, 0xc8, 0xcf) ||
                   is_among(last, "\x05\x06\x07\x08\x09\x0b\x0e\x77\xa0\xa1\xa2\xa8\xa9\xaa")
               ? '.'
               : 'm';
}

static const uint8_t *read_opcode(const uint8_t *next, bool wide, struct fields *fields)
{
    for (const uint8_t *end = next + LONGEST; next < end && forms[*next] == 'p'; next++) {
        fields->short_operand |= *next == 0x66;
        fields->short_address |= *next == 0x67;
        fields->repeats |= *next == 0xf3;
    }
    if (wide && (*next & 0xf0) == 0x40)
        fields->rex = *next++;

    unsigned map = 0;
    if (*next == 0x0f) {
        map = next[1] == 0x38 ? 2 : next[1] == 0x3a ? 3 : 1;
        next += map == 1 ? 1 : 2;
    } else if (is_among(*next, "\xc4\xc5\x62")) { /* VEX and EVEX */
        map = *next == 0xc5 ? 1 : MAX(next[1] & 7u, 1);
        next += *next == 0xc5 ? 2 : *next == 0xc4 ? 3 : 4;
        fields->opcode = VECTOR_FLAG;
    }
    fields->opcode |= map << MAP_SHIFT | *next;
    return next + 1;
}

static const uint8_t *read_modrm(const uint8_t *next, struct fields *fields,
                                 struct ittg_instruction *instruction)
{
    fields->modrm = *next++;
    unsigned mode = fields->modrm >> 6, base = fields->modrm & 7;
    if (mode == 3)
        return next;

    instruction->uses_memory = true;
    if (base == 4) {
        unsigned index = (*next >> 3 & 7) | (fields->rex & 2) << 2;
        instruction->addressing = index == 4 ? 0 : 1u << index;
        base = *next++ & 7;
    }
    if (mode == 0 && base == 5)
        return next + 4;
    instruction->addressing |= 1u << (base | (fields->rex & 1) << 3);
    return next + (mode == 2 ? 4 : mode);
}

static size_t immediate_size(char form, const struct fields *fields, uint32_t word_size)
{
    size_t operand_size = fields->rex & 8 ? 8 : fields->short_operand ? 2 : 4;

    if (form == 'g' && (fields->modrm >> 3 & 7) < 2)
        form = fields->opcode & 1 ? 'z' : 'b';
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'z':
    case 'Z':
        return MIN(operand_size, 4);
    case 'v':
        return operand_size;
    case 'o':
        return word_size >> fields->short_address;
    default:
        return 0;
    }
}

static bool is_inert(const struct fields *fields, struct ittg_instruction *instruction)
{
    unsigned opcode = fields->opcode, second = opcode - (1 << MAP_SHIFT);
    unsigned extension = fields->modrm >> 3 & 7;
    unsigned other =
        instruction->uses_memory ? 0 : 1u << ((fields->modrm & 7) | (fields->rex & 1) << 3);

    /* MOV, MOVSX, MOVZX and LEA to a register. */
    if (is_among(opcode, "\x8a\x8b\x63\x8d") || is_among(second, "\xb6\xb7\xbe\xbf")) {
        instruction->written = 1u << (extension | (fields->rex & 4) << 1);
        instruction->uses_memory &= opcode != 0x8d;
        return true;
    }
    /* MOV from a register, and SETcc. */
    if (is_among(opcode, "\x88\x89") || is_within(second, 0x90, 0x9f)) {
        instruction->written = other;
        return true;
    }
    /* CMP with a constant; AND and XOR of a register with one. */
    if (is_among(opcode, "\x80\x81\x83")) {
        instruction->written = extension == 7 ? 0 : other;
        return extension == 7 || ((extension == 4 || extension == 6) && other);
    }
    /* MOV from a fixed address, and AND of the accumulator. */
    if (is_among(opcode, "\xa0\xa1\x24\x25")) {
        instruction->written = 1;
        instruction->uses_memory = opcode >= 0xa0;
        return true;
    }
    if (second == 0x1f) { /* NOP */
        instruction->uses_memory = false;
        instruction->addressing = 0;
        return true;
    }
    /* The other forms of CMP, TEST and NOP. */
    return is_within(opcode, 0x38, 0x3d) || is_among(opcode, "\x84\x85\xa8\xa9\x90") ||
           (is_among(opcode, "\xf6\xf7") && extension == 0);
}

static enum ittg_instruction_kind kind_of(const struct fields *fields,
                                          struct ittg_instruction *instruction)
{
    unsigned opcode = fields->opcode, second = opcode - (1 << MAP_SHIFT);

    if (opcode == 0x90 && fields->repeats)
        return ITTG_INSTRUCTION_PAUSE;
    if (second == 0x31 || (second == 0x01 && fields->modrm == 0xf9))
        return ITTG_INSTRUCTION_READS_CLOCK;
    if (second == 0x05 || opcode == 0xcd)
        return ITTG_INSTRUCTION_SYSTEM_CALL;
    if (is_within(opcode, 0x70, 0x7f) || is_within(second, 0x80, 0x8f))
        return ITTG_INSTRUCTION_BRANCH;
    if (opcode == 0xe9 || opcode == 0xeb)
        return ITTG_INSTRUCTION_JUMP;
    if (opcode == 0xe8)
        return ITTG_INSTRUCTION_CALL;
    if (opcode == 0xff && (fields->modrm >> 3 & 7) == 2)
        return ITTG_INSTRUCTION_INDIRECT_CALL;
    if (opcode == 0xc2 || opcode == 0xc3)
        return ITTG_INSTRUCTION_RETURN;
    return is_inert(fields, instruction) ? ITTG_INSTRUCTION_INERT : ITTG_INSTRUCTION_COMPUTES;
}

static bool machine_is_x86(void)
{
#ifdef __x86_64__
    return true;
#else
    return false;
#endif
}

bool ittg_instruction_decode(const uint8_t *bytes, size_t size, uint32_t word_size,
                             struct ittg_instruction *instruction)
{
    uint8_t padded[PADDED_SIZE] = {0};
    struct fields fields = {0};

    size = MIN(size, LONGEST);
    memcpy(padded, bytes, size);
    *instruction = (struct ittg_instruction){0};

    const uint8_t *next = read_opcode(padded, word_size == 8, &fields);
    char form = form_of(fields.opcode);
    if (strchr("mBZg", form))
        next = read_modrm(next, &fields, instruction);
    size_t immediate = immediate_size(form, &fields, word_size);
    if (immediate == 1)
        instruction->distance = *next - (*next & 0x80) * 2;
    else if (immediate == 4)
        memcpy(&instruction->distance, next, immediate);
    instruction->length = (uint32_t)(next + immediate - padded);
    instruction->kind = kind_of(&fields, instruction);
    return machine_is_x86() && !strchr("xp", form) && instruction->length <= size;
}
