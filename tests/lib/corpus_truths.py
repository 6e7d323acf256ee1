"""What each scene of tests/corpus plants. A truth follows from the scene's source alone."""

from dataclasses import dataclass, field

from vulkan_apps import driver

# The thread of a scene whose frames the GPU or the display holds up.
NO_THREAD = None
FREE_DRAWING = {"GALLIUM_NOOP": 1, "LIBGL_ALWAYS_SOFTWARE": 1}
ON_GL = {"SCENE_API": "gl", **FREE_DRAWING}
DRAW_US = 500
AT_60_HZ = {"SCENE_VSYNC": 1, **driver(draw_us=DRAW_US, refresh_hz=60)}


@dataclass(frozen=True)
class Truth:
    bound: str
    thread: str | None  # A pattern, as for a file's name.
    cause: str  # A function, a GPU pass, or a wait for a file or the display.
    hitch: bool = False  # Then the thread and the cause are the hitch's.
    kind: str | None = None  # The hitch's cause_kind.
    callers: tuple = ()  # They are in the hitch's path, in this order.
    halve: str | None = None  # What replay is asked about.
    plays: str | None = None  # The scene's name in its program, if that is another.
    env: dict = field(default_factory=dict)


def steady(bound, thread, cause, **rest):
    return Truth(bound, thread, cause, **{"halve": cause, **rest})


def hitch(thread, cause, *callers, **rest):
    return Truth("cpu", thread, cause, hitch=True, callers=callers, **rest)


TRUTHS = {
    "one-thread": steady("cpu", "game-c", "update_physics"),
    "two-stages-condition": steady("cpu", "Game", "update_physics"),
    "two-stages-close": steady("cpu", "game-c", "update_physics"),
    "two-stages-semaphore": steady("cpu", "Render", "build_draw_lists"),
    "two-stages-socket": steady("cpu", "Game", "update_physics"),
    "three-stages-futex": steady("cpu", "Render", "cull_objects"),
    "three-stages-eventfd": steady("cpu", "Game", "update_physics"),
    "four-stages-pipe": steady("cpu", "Game", "update_physics"),
    "lockstep-barrier": steady("cpu", "Physics", "update_physics"),
    "lock-holder": steady("cpu", "Loader", "decode_png"),
    "busy-bystander": steady("cpu", "Game", "update_physics"),
    "spin-pause": steady("cpu", "Game", "update_physics"),
    "spin-yield": steady("cpu", "Game", "update_physics"),
    "poll-and-nap": steady("cpu", "Game", "update_physics"),
    "helper-process": steady("cpu", "helper", "solve_constraints"),
    "streaming-reads": steady("idle", "Streamer", "read of *cave.pak", halve=None),
    "gpu-bound": steady("gpu", NO_THREAD, "Lighting"),
    "gpu-fence-polling": steady("gpu", NO_THREAD, "Lighting"),
    "gpu-timeline": steady("gpu", NO_THREAD, "Lighting"),
    "gpu-take-turns": steady("sync", NO_THREAD, "Lighting"),
    "vsync": steady("present", NO_THREAD, "vkAcquireNextImageKHR", halve="update_physics",
                    env=AT_60_HZ),
    "limiter-sleep": steady("idle", "Game", "sleep_until_due", halve="update_physics"),
    "limiter-spin": steady("idle", "game-c", "spin_until_due", halve="update_physics"),
    "gl-one-thread": steady("cpu", "game-c", "update_physics", plays="one-thread", env=ON_GL),
    "gl-three-stages": steady("cpu", "Render", "cull_objects", plays="three-stages-futex",
                              env=ON_GL),
    "cpp-jobs-long": steady("cpu", "Worker ?", "find_paths"),
    "cpp-jobs-even": steady("cpu", "Worker ?", "skin_mesh"),
    "cpp-atomic-wait": steady("cpu", "Simulation", "simulate"),
    "cpp-barrier": steady("cpu", "Simulation", "simulate"),
    "cpp-async": steady("cpu", "Pathfinder", "find_paths"),
    "rust-channels": steady("cpu", "game-rust", "run_systems"),
    "rust-condition": steady("cpu", "Simulation", "run_systems"),
    "rust-barrier": steady("cpu", "Compute", "propagate_transforms"),
    "wine-one-thread": steady("cpu", "game.exe", "update_physics", env=FREE_DRAWING),
    "wine-events": steady("cpu", "Game", "update_physics", env=FREE_DRAWING),

    "hitch-garbage": hitch("Game", "collect_garbage", "tick", "run_scripts"),
    "hitch-behind-spin": hitch("Game", "collect_garbage", "tick", "run_scripts"),
    "hitch-short": hitch("game-c", "rebuild_navmesh"),
    "hitch-in-libc": hitch("Render", "compact_heap"),
    "hitch-lock": hitch("Loader", "decode_png"),
    "hitch-coincidence": hitch("game-c", "spawn_enemies"),
    "hitch-join": hitch("Terrain", "generate_terrain"),
    "hitch-helper-process": hitch("helper", "compile_script"),
    "hitch-read": hitch("Game", "read of *cave.pak", "open_level", kind="io"),
    "hitch-fread": hitch("Game", "read of *cave.pak", "load_sounds", kind="io"),
    "hitch-fsync": hitch("game-c", "fsync of *slot1.sav", "save_game", kind="io"),
    "hitch-page-faults": hitch("Game", "page faults of *cave.pak", "touch_meshes",
                               kind="page_fault"),
    "hitch-gpu": hitch("*[Qq]ueue*", "Lighting"),
    "gl-hitch-garbage": hitch("Game", "collect_garbage", "tick", "run_scripts",
                              plays="hitch-garbage", env=ON_GL),
    "cpp-hitch-job": hitch("Worker ?", "find_paths"),
    "cpp-hitch-future": hitch("Pathfinder", "find_paths"),
    "cpp-hitch-timed-waits": hitch("Indexer", "rebuild_index"),
    "cpp-hitch-shared-mutex": hitch("Indexer", "rebuild_index"),
    "rust-hitch-mutex": hitch("Assets", "parse_scene"),
    "wine-hitch-lock": hitch("Loader", "decode_png", env=FREE_DRAWING),
}
