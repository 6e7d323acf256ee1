"""Runs `itt-trace export`, and lists names that its formats must keep as text."""

from harness import ITT_TRACE, run

ODD_NAMES = ['say "hi" \\ \\" there', "a;b", "two\nlines\r\t", "=cmd|' /C calc'!A0", "@SUM(1)",
             "\x1b]0;title\x07\x1b[2J", "\x9b31m\x7f", "\u202eright to left", "</script><b>&amp;",
             "%s%n", "日本語 🎮", "# pass 2", "x" * 3000]


def export(*options, capture="capture.bin", **run_options):
    return run(ITT_TRACE, "export", capture, *options, **run_options)
