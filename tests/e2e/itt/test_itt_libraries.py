"""Libraries that their makers instrumented, each with its own version of Intel's static part."""

import pytest

from harness import calls, record, summary, table
from itt_builds import compile_text, intels_python

LIBRARIES = """
#include <dnnl.h>
#include <string>
#include <tbb/parallel_for.h>
#include <unistd.h>

static void run_dnnl()
{
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_memory_desc_t shape;
    dnnl_memory_t memory;
    dnnl_eltwise_desc_t relu;
    dnnl_primitive_desc_t description;
    dnnl_primitive_t primitive;
    dnnl_dims_t dimensions = {8, 16, 64, 64};

    dnnl_engine_create(&engine, dnnl_cpu, 0);
    dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
    dnnl_memory_desc_init_by_tag(&shape, 4, dimensions, dnnl_f32, dnnl_nchw);
    dnnl_memory_create(&memory, &shape, engine, DNNL_MEMORY_ALLOCATE);
    dnnl_eltwise_forward_desc_init(&relu, dnnl_forward_inference, dnnl_eltwise_relu, &shape, 0, 0);
    dnnl_primitive_desc_create(&description, &relu, nullptr, engine, nullptr);
    dnnl_primitive_create(&primitive, description);
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}};
    for (int i = 0; i < 10; i++)
        dnnl_primitive_execute(primitive, stream, 2, arguments);
    dnnl_stream_wait(stream);
}

static void run_omp()
{
    for (int i = 0; i < 10; i++) {
        #pragma omp parallel for schedule(dynamic)
        for (int item = 0; item < 20; item++) {
            #pragma omp critical
            usleep(100);
        }
    }
}

static void run_tbb()
{
    for (int i = 0; i < 10; i++)
        tbb::parallel_for(0, 100, [](int) { usleep(100); });
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        std::string word = words[i];
        word == "dnnl" ? run_dnnl() : word == "omp" ? run_omp() : run_tbb();
    }
}
"""
SETTINGS = {"OMP_NUM_THREADS": 2, "DNNL_ITT_TASK_LEVEL": 1}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    compile_text(folder / "main.cpp", LIBRARIES, "clang++", "-g", "-fopenmp", "-ldnnl", "-ltbb",
                 "-o", folder / "libraries")
    return folder / "libraries"


def test_onednn_gives_its_tasks_and_its_kernel(program):
    record(program, "dnnl", env=SETTINGS)
    assert calls("tasks", domain="dnnl::primitive::execute") == {"eltwise": 10}
    (kernel,) = table("jit")
    assert kernel["name"] == "jit_uni_kernel" and kernel["size"] > 0


def test_libomp_gives_its_frames_waits_and_metadata(program):
    record(program, "omp", options=["--sync"], env=SETTINGS)
    series = [row["series"] for row in table("frames")]
    assert len(series) == 20
    assert sum("$omp$parallel" in name for name in series) == 10

    (critical,) = [row for row in table("sync") if row["type"] == "OMP Critical"]
    assert (critical["waits"], critical["open"]) == (200, 0)
    assert sum(row["key"] == "omp_metadata_loop" for row in table("metadata")) == 10


def test_onetbb_gives_its_tasks_and_their_groups(program):
    record(program, "tbb", options=["--sync"])
    assert calls("tasks", domain="tbb")["tbb_parallel_for"] >= 10
    assert sum(row["kind"] == "task" and row["to"] == "tbb_parallel_for"
               for row in table("relations")) >= 10


def test_all_three_in_one_process(program):
    record(program, "dnnl", "omp", "tbb", options=["--sync"], env=SETTINGS)
    assert {row["domain"] for row in table("tasks")} == {"dnnl::primitive::execute", "tbb"}
    assert any("$omp$parallel" in row["series"] for row in table("frames"))
    assert (summary()["processes"], summary()["complete"]) == (1, True)


def test_an_early_domain_of_onednn_can_be_dropped(program):
    record(program, "dnnl", "tbb", options=["--domains", "-dnnl*"], env=SETTINGS)
    assert {row["domain"] for row in table("tasks")} == {"tbb"}


def test_intels_python_binding():
    record(intels_python(), "-c", "\n".join([
        "import ittapi",
        "ittapi.thread_set_name('python main')",
        "for _ in range(10):",
        "    with ittapi.task('outer', domain='py'):",
        "        for _ in range(3):",
        "            with ittapi.task('inner', domain='py'):",
        "                pass",
        "one, other = (ittapi.overlapped_task(name, domain='py') for name in ('one', 'other'))",
        "one.begin(), other.begin(), one.end(), other.end()",
        "with ittapi.event('event'):",
        "    pass"]))
    assert calls("tasks", domain="py") == {"outer": 10, "inner": 30, "one": 1, "other": 1}
    assert calls("regions") == {"event": 1}
