"""Programs give the same output and status with the hooks and the timer as without."""

import os
import re
import sys
from pathlib import Path

import pytest

from cpu_apps import NOBODY
from foreign_apps import needs_32bit
from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, record, run, table

BYSTANDER = TEST_PROGRAMS / "waits-bystander"
NO_PERF = TEST_PROGRAMS / "no-perf"
SCENARIOS = ["results", "cancellation", "interruptions", "signals", "handlers", "small-stacks",
             "children", "filter", "filter-with-signals", "strict", "early", "signal-stack"]


def compare(*command, status=0, shown=lambda result: (result.stdout, result.stderr), **options):
    """Runs it untraced, by default, and with dense samples by perf events and by the timer."""
    plain = run(*command, status=status, **options)
    assert any(shown(plain))
    for prefix, flags in ([], ["--sample"]), ([NO_PERF], ["--sample"]), ([], []):
        # A filter rules out seccomp's strict mode, untraced too.
        expected = run(*prefix, *command, status=status, **options) if prefix else plain
        traced = run(*prefix, ITT_TRACE, "record", *flags, "--", "sh", "-c", 'exec "$@" 2>errors',
                     "sh", *command, status=status, **options)
        traced.stderr = Path("errors").read_text()
        assert shown(traced) == shown(expected), (prefix, flags)
    return plain


def waits_of(kind):
    return [row for row in table("waits") if row["kind"] == kind]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_program_notices_nothing(scenario):
    compare(BYSTANDER, scenario)


@needs_32bit
def test_a_32_bit_program_notices_nothing():
    run("gcc", "-m32", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE}", "-Wl,-z,now",
        SOURCE / "tests/support/waits/bystander.c", "-o", "app")
    for scenario in "results", "cancellation", "signals", "small-stacks", "children", "strict":
        assert record("./app", scenario).stdout == run("./app", scenario).stdout


def test_a_sandbox_that_lets_handlers_return_is_still_sampled_and_the_report_tells_of_it():
    record(BYSTANDER, "filter-with-signals")
    assert any("work_in_sandbox" in row["path"] for row in table("samples-top-down"))
    assert waits_of("sleep")
    report = run(ITT_TRACE, "report", "capture.bin")
    assert "seccomp" in report.stdout + report.stderr


def build(compiler, name, text, *flags):
    Path(name).write_text(text)
    run(compiler, *flags, name, "-o", "app")
    return "./app"


ALLOCATOR = """
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(16) char heap[1 << 24], *top = heap;
void *malloc(size_t size) {
    pthread_mutex_lock(&lock);
    usleep(100);
    char *block = top;
    top += (size + 16) & ~15ul;
    pthread_mutex_unlock(&lock);
    return block;
}
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return memmove(malloc(size), old ?: top, size); }
void free(void *block) {}
static void *work(void *result) {
    for (int i = 0; i < 20; i++) result = strdup("done");
    return result;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    puts(work(NULL));
    return pthread_join(thread, NULL);
}
"""


def test_an_allocator_that_waits():
    compare(build("gcc", "app.c", ALLOCATOR, "-fno-builtin"))
    assert waits_of("lock")


FIRST_CONDITIONS = """
#include <pthread.h>
#include <stdio.h>
__asm__(".symver pthread_cond_init,pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_timedwait,pthread_cond_timedwait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal,pthread_cond_signal@GLIBC_2.2.5");
int main(void) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    long words[8] = {1, 2, 3, 4, 5, 6, 7, 8}; /* Only the first belongs to the condition. */
    pthread_cond_init((void *)words, NULL);
    pthread_mutex_lock(&mutex);
    printf("%d\\n", pthread_cond_timedwait((void *)words, &mutex, &(struct timespec){0}));
    pthread_cond_signal((void *)words);
    for (int i = 1; i < 8; i++) printf("%ld\\n", words[i]);
}
"""


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86 has two versions")
def test_a_program_that_uses_the_first_version_of_conditions():
    compare(build("gcc", "app.c", FIRST_CONDITIONS))


# One race, which starting threads must not hide, one inversion, and data that a lock and a pipe
# protect.
FAULTY = """
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
int raced, locked, piped, ends[2];
static void *idle(void *unused) { return unused; }
static void both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    for (volatile int i = 0; i < 3000000; i++) continue;
    locked++;
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}
static void *work(void *unused) {
    pthread_t thread;
    both(&a, &b);
    piped = 1;
    write(ends[1], "", 1);
    raced = 1;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    return unused;
}
int main(void) {
    pthread_t threads[2];
    pipe(ends);
    pthread_create(&threads[0], NULL, work, NULL);
    read(ends[0], &(char){0}, 1);
    usleep(50000);
    pthread_create(&threads[1], NULL, idle, NULL);
    raced = piped;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    both(&b, &a);
    printf("%d\\n", locked);
}
"""


def findings(result):
    return result.stdout, re.findall(r"WARNING: \w+Sanitizer: [a-z -]+|global '\w+'", result.stderr)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_sanitized_program_has_the_same_races_and_inversions(compiler):
    app = build(compiler, "app.c", FAULTY, "-g", "-fsanitize=thread")
    plain = compare("setarch", "-R", app, status=66, shown=findings)
    assert findings(plain)[1] == ["WARNING: ThreadSanitizer: data race ", "global 'raced'",
                                  "WARNING: ThreadSanitizer: lock-order-inversion "]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_sanitized_program_has_no_bad_address(compiler):
    compare("setarch", "-R", build(compiler, "app.c", FAULTY, "-fsanitize=address"))
    assert waits_of("sleep")


PYTHON = """
import asyncio, concurrent.futures, signal, subprocess
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    print(list(pool.map(lambda n: sum(i * i for i in range(n)), [100_000] * 3)))
print(asyncio.run(asyncio.sleep(0.01, "slept")), subprocess.getoutput("echo child"))
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(signal.pthread_sigmask(signal.SIG_BLOCK, []), signal.getsignal(signal.SIGURG))
raise SystemExit(3)
"""


def test_python():
    compare(sys.executable, "-c", PYTHON, status=3)
    assert waits_of("semaphore")


RUST = """
use std::{sync::{Arc, Mutex}, thread, time::Duration};
fn deeper(n: u64) -> u64 { if n == u64::MAX { 0 } else { deeper(n + 1) + 1 } }
fn main() {
    let total = Arc::new(Mutex::new(0));
    let threads: Vec<_> = (1..4).map(|n| {
        let total = total.clone();
        thread::spawn(move || {
            let mut held = total.lock().unwrap();
            thread::sleep(Duration::from_millis(20));
            *held += n;
        })
    }).collect();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    println!("{}", total.lock().unwrap());
    thread::spawn(|| deeper(0)).join().unwrap();
}
"""


def test_rust_which_still_reports_an_overflow_of_its_stack():
    compare("sh", "-c", build("rustc", "app.rs", RUST) + "; echo $?",
            shown=lambda result: (result.stdout, "has overflowed its stack" in result.stderr))
    assert waits_of("lock")


JAVA = """
import java.util.stream.*;
public class App {
    static int deeper(int n) { return deeper(n + 1) + 1; }
    public static void main(String[] words) throws Exception {
        System.out.println(LongStream.range(0, 3000000).parallel().boxed().reduce(0L, Long::sum));
        try { deeper(0); } catch (StackOverflowError error) { System.out.println("overflow"); }
        System.exit(new ProcessBuilder("sh", "-c", "exit 3").start().waitFor());
    }
}
"""


@pytest.mark.heavy
def test_java():
    Path("App.java").write_text(JAVA)
    run("javac", "App.java")
    compare("java", "-Xcheck:jni", "App", status=3)
    assert waits_of("condition")


NODE = """
const {Worker} = require('worker_threads');
new Worker('let n = 0; for (let i = 0; i < 5e7; i++) n += i % 7; console.log(n)', {eval: true})
    .on('exit', () => {
        console.log(require('child_process').execSync('echo child').toString());
        setTimeout(() => process.exit(3), 20);
    });
"""


@pytest.mark.heavy
def test_node():
    compare("node", "-e", NODE, status=3)
    assert waits_of("condition")


GO = """
package main
// static long spin(long n) { volatile long s = 0; while (n--) s += n % 3; return s; }
import "C"
import ("fmt"; "os"; "runtime")
func fibonacci(n int) int { if n < 2 { return n }; return fibonacci(n-1) + fibonacci(n-2) }
func main() {
    results := make(chan int)
    for i := 0; i < 4; i++ { go func() { results <- fibonacci(34) + int(C.spin(10000000)) }() }
    runtime.GC()
    fmt.Println(<-results, <-results, <-results, <-results)
    os.Exit(3)
}
"""


@pytest.mark.heavy
def test_go_which_shares_the_timers_signal(home):
    Path("app.go").write_text(GO)
    run("go", "build", "-o", "app", "app.go")
    compare("./app", status=3)
    assert table("hotspots")


@pytest.mark.heavy
def test_gdb():
    app = build("gcc", "app.c", FAULTY, "-g")
    steps = ["break both", "run", "next", "print locked", "delete", "continue"]
    plain = compare("gdb", "-nx", "-batch", *(f"--eval-command={step}" for step in steps), app,
                    shown=lambda result: re.findall(r"^\d.*|^\$.*|exited \w+|received signal.*",
                                                    result.stdout + result.stderr, re.M))
    assert "exited normally" in plain.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("tool", ["memcheck", "helgrind"])
def test_valgrind(tool):
    """When libc uses a stack again, Helgrind reports each library with thread-local storage."""
    compare("valgrind", f"--tool={tool}", build("gcc", "app.c", FAULTY, "-g"),
            env={"GLIBC_TUNABLES": "glibc.pthread.stack_cache_size=0"},
            shown=lambda result: (result.stdout,
                                  re.findall(r"\d+ errors from \d+ contexts", result.stderr)))


WINDOWS = """
#include <stdio.h>
#include <windows.h>
static CRITICAL_SECTION section;
static long long total;
static DWORD WINAPI work(void *event) {
    for (int i = 0; i < 20; i++) {
        EnterCriticalSection(&section);
        for (volatile int j = 0; j < 1000000; j++) total += j;
        Sleep(1);
        LeaveCriticalSection(&section);
    }
    return SetEvent(event);
}
int main(void) {
    HANDLE events[] = {CreateEventA(0, 0, 0, 0), CreateEventA(0, 0, 0, 0)};
    InitializeCriticalSection(&section);
    for (int i = 0; i < 2; i++) CreateThread(0, 0, work, events[i], 0, 0);
    printf("%lu\\n", WaitForMultipleObjects(2, events, TRUE, INFINITE));
    printf("%lld\\n", total);
    return 3;
}
"""


@pytest.mark.heavy
def test_wine(home):
    Path("app.c").write_text(WINDOWS)
    run("x86_64-w64-mingw32-gcc", "app.c", "-o", "app.exe")
    env = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    run("sh", "-c", "wineboot --init; wineserver --kill; wineserver --wait", env=env, status=None)
    compare("sh", "-c", "wine app.exe; echo $?; wineserver --kill; wineserver --wait", env=env,
            shown=lambda result: [result.stdout])
    assert any("wineserver" in (row["waker"] or "") for row in waits_of("pipe"))


PAGE = "<script>let n = 0; for (let i = 0; i < 5e7; i++) n += i % 7; document.write(n)</script>"


@pytest.mark.heavy
@pytest.mark.parametrize("prefix", [[], ["no-perf"]], ids=["perf", "no-perf"])
def test_chromium_in_its_sandbox(prefix, tree, open_folder):
    Path("page.html").write_text(PAGE)
    offline = ["unshare", "--map-current-user", "--net", *(tree / "bin" / each for each in prefix)]
    browser = ["chromium", "--headless", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update",
               "--user-data-dir=profile", "--dump-dom", "page.html"]
    options = dict(env={"HOME": os.getcwd()}, **NOBODY)

    plain = run(*offline, *browser, **options)
    traced = run(*offline, tree / "bin/itt-trace", "record", "--", *browser, **options)
    assert "149999997" in plain.stdout and traced.stdout == plain.stdout
    assert not re.search("seccomp-bpf failure|exited unexpectedly|crashed", traced.stderr)
    assert len({row["waker"] for row in table("waits")}) > 5
