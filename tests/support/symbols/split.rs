// Spends three quarters of its time in one function, and the rest in another, as split.c does.
const PART: u64 = 3_000_000;

mod world {
    pub trait Step {
        fn three_parts(&mut self);
    }

    pub struct Grid<T> {
        pub cell: T,
    }

    impl<T: Copy + Into<u64> + From<u32>> Step for Grid<T> {
        #[inline(never)]
        fn three_parts(&mut self) {
            let start = self.cell.into();
            self.cell = T::from((0..3 * super::PART).fold(start, |x, i| x.wrapping_mul(x | i)) as u32 | 1);
        }
    }
}

#[inline(never)]
fn one_part(x: u64) -> u64 {
    (0..PART).fold(x, |x, i| x.wrapping_mul(x | i))
}

#[inline(never)]
fn update(grid: &mut world::Grid<u32>) {
    world::Step::three_parts(grid);
    grid.cell = one_part(grid.cell.into()) as u32 | 1;
}

fn main() {
    let mut grid = world::Grid { cell: std::env::args().count() as u32 };
    for _ in 0..24 {
        update(&mut grid);
    }
    println!("{}", grid.cell);
}
