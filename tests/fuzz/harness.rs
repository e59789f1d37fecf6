//! Runs seeded inputs, and reports the one that panics, hangs or eats the memory.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    env, fs,
    ops::Range,
    panic::{RefUnwindSafe, catch_unwind},
    process,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use rand::SeedableRng;

pub type Rng = rand::rngs::ChaCha8Rng;

/// A phone's tab would be closed not far above this.
const MOST_BYTES: usize = 1 << 30;
/// An input is allowed a few short steps, so this is a hang on any machine.
const HANG: Duration = Duration::from_secs(120);

static BYTES: AtomicUsize = AtomicUsize::new(0);

/// Holds up a request past the limit, for the watchdog to say whose it is.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size(), Relaxed);
        while layout.size() > MOST_BYTES / 8 && BYTES.load(Relaxed) > MOST_BYTES {
            thread::sleep(HANG);
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn seeds(quick: u64) -> Range<u64> {
    let Ok(range) = env::var("FUZZ_SEEDS") else { return 0..quick };
    let (from, to) = range.split_once("..").expect("FUZZ_SEEDS is a range such as 0..1000");
    from.parse().unwrap()..to.parse().unwrap()
}

/// `consume` says whether the input was accepted. Some must be and some not, or little is tested.
pub fn fuzz(
    name: &str,
    quick: u64,
    make: impl Fn(&mut Rng) -> Vec<u8>,
    consume: impl Fn(&[u8]) -> bool + RefUnwindSafe,
) {
    // One at a time, so that the memory is that of one input.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let (announce, inputs) = mpsc::channel();
    thread::spawn(move || watch(&inputs));
    let (mut accepted, mut failures, mut slowest) =
        (0, Vec::new(), (Duration::ZERO, String::new()));
    let count = seeds(quick).count();
    for seed in seeds(quick) {
        let (input, start) = (make(&mut Rng::seed_from_u64(seed)), Instant::now());
        let case = format!("{name}, seed {seed}: {:.1500}", String::from_utf8_lossy(&input));
        // It outlasts a crash, such as an overflow of the stack.
        fs::write(format!("{}/{name}.input", env!("CARGO_TARGET_TMPDIR")), &input).unwrap();
        announce.send(case.clone()).unwrap();
        match catch_unwind(|| consume(&input)) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => {
                println!("{case}\n");
                failures.push(seed);
            }
        }
        slowest = slowest.max((start.elapsed(), case));
    }
    println!("{accepted} of {count} accepted. The slowest took {:?}: {}", slowest.0, slowest.1);
    assert_eq!(failures, [0; 0], "these seeds failed");
    assert!(count < 100 || (count / 10..count).contains(&accepted));
}

fn watch(inputs: &mpsc::Receiver<String>) {
    let (mut case, mut start) = (String::new(), Instant::now());
    while start.elapsed() < HANG && BYTES.load(Relaxed) <= MOST_BYTES {
        match inputs.recv_timeout(Duration::from_millis(50)) {
            Ok(next) => (case, start) = (next, Instant::now()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
    let report = format!("{} bytes after {:?} on {case}\n", BYTES.load(Relaxed), start.elapsed());
    // Captured output would be lost with the process.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes());
    process::exit(1);
}
