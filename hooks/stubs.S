/*
 * The exported functions, which must leave the arguments and the return address as they are.
 *
 * A GL function is a jump through its slot of ittg_gl_jumps. At first that leads to bind_entry,
 * which asks ittg_gl_exports_bind where the call should go. dlsym asks ittg_gl_look_up_route_dlsym, and jumps
 * there: glibc takes the scope of a search from the return address.
 */

.macro function name
    .globl \name
    .type \name, %function
\name:
.endm

#if defined(__x86_64__)

.macro jump_or_bind index
    jmp *ittg_gl_jumps + 8 * \index(%rip)
1:  mov $\index, %r11d
    jmp bind_entry
.endm

/* A function that only shares its name with GL's may take vectors, or have a count of them in rax. */
.macro each_argument operation
    .set offset, 0
    .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    \operation movups, \register
    .set offset, offset + 16
    .endr
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    \operation mov, \register
    .set offset, offset + 8
    .endr
.endm
.macro save move, register
    \move %\register, offset(%rsp)
.endm
.macro restore move, register
    \move offset(%rsp), %\register
.endm

    .text
bind_entry:
    .cfi_startproc
    sub $184, %rsp
    .cfi_adjust_cfa_offset 184
    each_argument save
    mov %r11d, %edi
    mov 184(%rsp), %rsi
    call ittg_gl_exports_bind
    mov %rax, %r11
    each_argument restore
    add $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
    .cfi_endproc

function dlsym
    .cfi_startproc
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    call ittg_gl_look_up_route_dlsym
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp *%rax
    .cfi_endproc

#elif defined(__i386__)

/* There is no addressing from the program counter, so it must be fetched first. */
.macro jump_or_bind index
    call return_address
2:  jmp *ittg_gl_jumps + 4 * \index - 2b(%ecx)
1:  mov $\index, %eax
    jmp bind_entry
.endm

/* Old games keep the stack aligned to 4 bytes only. */
.macro jump_to_result_of callee, first, second
    .cfi_startproc
    push %ebp
    .cfi_adjust_cfa_offset 4
    .cfi_offset %ebp, -8
    mov %esp, %ebp
    .cfi_def_cfa_register %ebp
    and $-16, %esp
    sub $8, %esp
    pushl \second
    pushl \first
    call \callee
    leave
    .cfi_def_cfa %esp, 4
    .cfi_restore %ebp
    jmp *%eax
    .cfi_endproc
.endm

    .text
return_address:
    .cfi_startproc
    mov (%esp), %ecx
    ret
    .cfi_endproc

bind_entry:
    jump_to_result_of ittg_gl_exports_bind, %eax, 4(%ebp)

function dlsym
    jump_to_result_of ittg_gl_look_up_route_dlsym, 8(%ebp), 12(%ebp)

#elif defined(__aarch64__)

.macro jump_or_bind index
    adrp x16, ittg_gl_jumps + 8 * \index
    ldr x16, [x16, :lo12:ittg_gl_jumps + 8 * \index]
    br x16
1:  mov w17, \index
    b bind_entry
.endm

.macro each_argument operation
    \operation x0, x1, [sp, 16]
    \operation x2, x3, [sp, 32]
    \operation x4, x5, [sp, 48]
    \operation x6, x7, [sp, 64]
    \operation d0, d1, [sp, 80]
    \operation d2, d3, [sp, 96]
    \operation d4, d5, [sp, 112]
    \operation d6, d7, [sp, 128]
.endm

.macro save_arguments
    .cfi_startproc
    stp x29, x30, [sp, -144]!
    .cfi_adjust_cfa_offset 144
    .cfi_offset x29, -144
    .cfi_offset x30, -136
    mov x29, sp
    each_argument stp
.endm

.macro jump_to_result_of callee
    bl \callee
    mov x16, x0
    each_argument ldp
    ldp x29, x30, [sp], 144
    .cfi_adjust_cfa_offset -144
    .cfi_restore x29
    .cfi_restore x30
    br x16
    .cfi_endproc
.endm

    .text
    .balign 4
bind_entry:
    save_arguments
    mov w0, w17
    mov x1, x30
    jump_to_result_of ittg_gl_exports_bind

function dlsym
    save_arguments
    jump_to_result_of ittg_gl_look_up_route_dlsym

#else
#error "The GL preload has no entry code for this processor"
#endif
    .size dlsym, . - dlsym

.macro internal name
    .globl \name
    .hidden \name
\name:
.endm

/* Where a program copies a library's variable of this name, the dynamic linker would complain of a
 * greater size. */
.macro stub name, index
    function \name
    jump_or_bind \index
    .size \name, 1
    .pushsection .data
    .dc.a 1b
    .popsection
.endm

    .data
    .balign 8
internal ittg_gl_jumps

    .text
internal ittg_gl_stubs_begin
    .cfi_startproc
#include "stubs.inc"
    .cfi_endproc
internal ittg_gl_stubs_end

    .section .note.GNU-stack, "", %progbits
