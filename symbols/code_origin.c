#include "symbols/code_origin.h"

#include <glib.h>
#include <string.h>

enum pattern {
    RUNTIME_MODULE,
    SYSTEM_MODULE,
    RUNTIME_SYMBOL,
    OUR_SYMBOL,
    SYSTEM_SOURCE,
    OUR_SOURCE,
    PATTERN_COUNT,
};

static const char *const patterns[PATTERN_COUNT] = {
    /* Games bring their own copies of these, so the folder says nothing. */
    [RUNTIME_MODULE] =
        "^\\[vdso]$|/("
        "(lib(c|m|mvec|dl|rt|pthread|gcc_s|atomic|stdc\\+\\+|c\\+\\+(abi)?)|ld|libstd)"
        "(-[^/]*)?\\.so[.0-9]*|"
        "wine(64)?(-preloader)?|ntdll\\.so|"
        "(?i:ntdll|kernel32|kernelbase|ucrtbase|(msvc[pr]|vcruntime|libwinpthread|libgcc_s|"
        "libstdc\\+\\+)[^/]*)\\.dll"
        ")$",
    /* A program that is installed among them is still the program. Steam's containers show the
     * system under /run/host. */
    [SYSTEM_MODULE] = "^(/run/host)?(/usr)?/lib(32|64|x32|exec)?/.*\\.so[.0-9]*$|"
                      "/wine/[^/]+-(windows|unix)/[^/]*$|(?i:/windows/sys(tem32|wow64)/)",
    [RUNTIME_SYMBOL] =
        "^(_start|__libc_\\w+|w?(Win)?[mM]ainCRTStartup|__tmainCRTStartup)$|"
        /* The namespace std has short forms. */
        "^_ZZ?N?[KVRO]*(S[tabsiod]|9__gnu_cxx|10__cxxabiv1)|"
        /* The packages of Go's that lie between a program and the kernel. */
        "^(runtime|internal|syscall|os|sync|time)(/[\\w/]+)?\\.(?!(constprop|isra|part|cold)\\b)|"
        /* Rust's two manglings. In the second, the first crate is the one that has the code. */
        "^_ZN(3std|4core|5alloc|9hashbrown|\\d+_\\$LT\\$(std|core|alloc|hashbrown)\\.\\.)|"
        "^_R(?>.*?C(s[0-9a-zA-Z]*_)?(?=\\d))(3std|4core|5alloc|9hashbrown)",
    [OUR_SYMBOL] = "^(__itt|itt_trace|ittg|iJIT|omnitrace_user)_",
    [SYSTEM_SOURCE] =
        "^(/usr)?/(lib(32|64|x32|exec)?|include)/|^/rustc/|/rustc-[0-9.+a-z]+/library/|"
        "^/usr/([^/]+-mingw32|share/mingw-w64)/include/",
    [OUR_SOURCE] = "(^|/)(itt/api|include/itt-trace)/",
};

static bool matches(enum pattern pattern, const char *text)
{
    static GRegex *compiled[PATTERN_COUNT];

    if (!*text)
        return false;
    if (g_once_init_enter(&compiled[pattern]))
        g_once_init_leave(&compiled[pattern], g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL));
    return g_regex_match(compiled[pattern], text, 0, NULL);
}

/* Clang names some headers by way of /usr/bin/../lib. */
static bool is_system_source(const char *path)
{
    g_autofree char *plain = *path == '/' ? g_canonicalize_filename(path, "/") : NULL;
    return plain && matches(SYSTEM_SOURCE, plain);
}

bool ittg_code_origin_is_our_module(const char *module_path)
{
    return strstr(strrchr(module_path, '/') ?: "", "itt_trace");
}

bool ittg_code_origin_is_foreign_source(const char *source_file)
{
    return is_system_source(source_file) || matches(OUR_SOURCE, source_file);
}

enum ittg_code_origin ittg_code_origin_of(const char *module_path, const char *symbol,
                                          const char *source_file)
{
    /* Our static library and its headers are built into the program, perhaps with no lines. */
    if (matches(OUR_SOURCE, source_file) || matches(OUR_SYMBOL, symbol))
        return ITTG_ORIGIN_ITT_TRACE;
    if (matches(RUNTIME_MODULE, module_path) || ittg_code_origin_is_our_module(module_path) ||
        (*source_file ? is_system_source(source_file) : matches(RUNTIME_SYMBOL, symbol)))
        return ITTG_ORIGIN_RUNTIME;
    return matches(SYSTEM_MODULE, module_path) ? ITTG_ORIGIN_LIBRARY : ITTG_ORIGIN_PROGRAM;
}
