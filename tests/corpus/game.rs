//! game-rust SCENE plays one scene that is built on the threads of Rust's standard library.

use std::os::raw::{c_char, c_int};
use std::sync::mpsc::{channel, sync_channel};
use std::sync::{Arc, Barrier, Condvar, Mutex};
use std::thread::{Builder, JoinHandle};

const HITCH_FRAME: c_int = 60;

#[link(name = "corpus_engine")]
extern "C" {
    fn work_steps(name: *const c_char, ms: f64) -> u64;
    fn work_keep(result: u64);
    fn work_frames() -> c_int;
    fn renderer_draw();
    fn renderer_close();
}

/// Defines functions that do what WORK does in engine/work.h.
macro_rules! work_functions {
    ($($name:ident),*) => {$(
        #[inline(never)]
        fn $name(ms: f64) {
            let mut state = 1u64;
            let mut left = unsafe { work_steps(concat!(stringify!($name), "\0").as_ptr().cast(), ms) };
            while left > 0 {
                state = (state ^ state >> 29).wrapping_mul(6364136223846793005).wrapping_add(left);
                left -= 1;
            }
            unsafe { work_keep(state) }
        }
    )*};
}

work_functions!(run_systems, propagate_transforms, prepare_meshes, parse_scene);

fn frames() -> std::ops::Range<c_int> {
    0..unsafe { work_frames() }
}

fn render() {
    prepare_meshes(2.0);
    unsafe { renderer_draw() }
}

fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    Builder::new().name(name.into()).spawn(body).unwrap()
}

/// As in Bevy, the two threads pass one render world back and forth.
fn channels() {
    let (to_renderer, from_main) = sync_channel::<Vec<c_int>>(1);
    let (to_main, from_renderer) = sync_channel(1);
    to_main.send(Vec::new()).unwrap();
    let renderer = spawn("Render", move || {
        for world in from_main {
            render();
            to_main.send(world).unwrap();
        }
    });
    for frame in frames() {
        run_systems(8.0);
        propagate_transforms(2.0);
        let mut world = from_renderer.recv().unwrap();
        world.push(frame);
        to_renderer.send(world).unwrap();
    }
    drop(to_renderer);
    renderer.join().unwrap();
}

fn condition() {
    let shared = Arc::new((Mutex::new(false), Condvar::new()));
    let set_once_unlike = move |wanted: bool| {
        let (full, changed) = &*shared;
        *changed.wait_while(full.lock().unwrap(), |full| *full == wanted).unwrap() = wanted;
        changed.notify_one();
    };
    let fill = set_once_unlike.clone();
    let simulation = spawn("Simulation", move || {
        for _ in frames() {
            run_systems(10.0);
            fill(true);
        }
    });
    for _ in frames() {
        set_once_unlike(false);
        render();
    }
    simulation.join().unwrap();
}

fn barrier() {
    let ours = Arc::new(Barrier::new(2));
    let theirs = ours.clone();
    let compute = spawn("Compute", move || {
        for _ in frames() {
            theirs.wait();
            propagate_transforms(9.0);
            theirs.wait();
        }
    });
    for _ in frames() {
        ours.wait();
        run_systems(3.0);
        ours.wait();
        render();
    }
    compute.join().unwrap();
}

fn hitch_at_a_mutex() {
    let assets = Arc::new(Mutex::new(0));
    let loaded = assets.clone();
    let (request, requests) = channel();
    let loader = spawn("Assets", move || {
        for () in requests {
            let mut count = loaded.lock().unwrap();
            parse_scene(80.0);
            *count += 1;
        }
    });
    for frame in frames() {
        if frame == HITCH_FRAME {
            request.send(()).unwrap();
        }
        run_systems(6.0);
        let count = *assets.lock().unwrap();
        unsafe { work_keep(count) }
        render();
    }
    drop(request);
    loader.join().unwrap();
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("rust-channels") => channels(),
        Some("rust-condition") => condition(),
        Some("rust-barrier") => barrier(),
        Some("rust-hitch-mutex") => hitch_at_a_mutex(),
        _ => {
            eprintln!("usage: game-rust SCENE");
            std::process::exit(2);
        }
    }
    unsafe { renderer_close() }
}
