"""omnitrace/causal.h, with no tracer and in an ordinary capture."""

import re
from collections import Counter
from pathlib import Path

import pytest

from harness import BUILD, ITT_TRACE, SOURCE, calls, record, run, table

PROGRAM = """\
#include <omnitrace/causal.h>
#include <pthread.h>
#include <stdio.h>

static void *consume(void *unused)
{
    OMNITRACE_CAUSAL_END("request")
    OMNITRACE_CAUSAL_END("request");
    return unused;
}

int main(void)
{
    pthread_t consumer;
    int i;
    for (i = 0; i < 3; i++) {
        OMNITRACE_CAUSAL_BEGIN("outer")
        OMNITRACE_CAUSAL_BEGIN(OMNITRACE_CAUSAL_LABEL)
        OMNITRACE_CAUSAL_PROGRESS
        OMNITRACE_CAUSAL_END("app.c:18")
        OMNITRACE_CAUSAL_PROGRESS_NAMED("named");
        OMNITRACE_CAUSAL_END("outer")
    }
    OMNITRACE_CAUSAL_BEGIN("request")
    OMNITRACE_CAUSAL_BEGIN("request")
    pthread_create(&consumer, NULL, consume, NULL);
    pthread_join(consumer, NULL);
#if OMNITRACE_CAUSAL_ENABLED
    printf("%d %d\\n", omnitrace_user_progress("last"), omnitrace_user_pop_region(NULL));
#endif
    return 0;
}
"""


def build(*command, library=BUILD / "lib/libitt_trace_notify.a", source=PROGRAM):
    Path("app.c").write_text(source)
    run(*command, "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{SOURCE}/itt/api/include",
        "app.c", "-x", "none", *filter(None, [library]))
    return "./a.out"


@pytest.mark.parametrize("compiler", [["gcc", "-std=c89"], ["clang++", "-x", "c++"]])
def test_visits_are_markers_and_regions_are_spans_even_across_threads(compiler):
    assert record(build(*compiler)).stdout == "0 2\n"
    assert Counter((row["domain"], row["name"]) for row in table("markers")) == {
        ("omnitrace", "app.c:19"): 3, ("omnitrace", "named"): 3, ("omnitrace", "last"): 1}
    assert calls("tasks", domain="omnitrace", open=0) == {"outer": 3, "app.c:18": 3, "request": 2}


def test_with_no_tracer_they_do_nothing():
    assert run(build("gcc")).stdout == "1 1\n"
    assert not Path("capture.bin").exists()


def test_their_domain_can_be_dropped():
    record(build("gcc"), options=["--domains", "-omnitrace"])
    assert table("markers") == table("tasks") == []


@pytest.mark.parametrize("enabled", [0, 1])
@pytest.mark.parametrize("compiler", [["gcc", "-std=c89"], ["clang"], ["g++", "-Wold-style-cast"],
                                      ["clang++", "-x", "c++", "-Wold-style-cast"]])
def test_they_are_statements_whether_or_not_they_are_compiled_out(compiler, enabled):
    uses = "".join(f"""
        if (count < 0)
            OMNITRACE_CAUSAL_{macro}
        count++;
        if (count < 0)
            OMNITRACE_CAUSAL_{macro};
        if (count < 0)
            OMNITRACE_CAUSAL_{macro}
        else
            count++;""" for macro in ["PROGRESS", 'PROGRESS_NAMED("a")', 'BEGIN("b")', 'END("b")'])
    source = f"#include <omnitrace/causal.h>\nint main(void) {{ int count = 0; {uses}\n" \
             "return count; }\n"
    run(build(*compiler, f"-DOMNITRACE_CAUSAL_ENABLED={enabled}", source=source), status=8)


def test_an_ordinary_capture_of_them_says_how_to_get_a_causal_profile():
    record(build("gcc"))
    said = " ".join(run(ITT_TRACE, "report", "capture.bin", "--table", "causal").stdout.split())
    assert "has progress points" in said and "itt-trace causal" in said
    assert "OMNITRACE_CAUSAL_PROGRESS" not in said


def test_they_compile_out():
    program = build("gcc", "-DOMNITRACE_CAUSAL_ENABLED=0", library=None)
    assert not re.search("omnitrace", run("nm", program).stdout)
