//! Sorting by a number. The page would otherwise carry a sort for each type and key.

/// The indices that put `keys` in ascending order, with ties as they stand.
#[inline(never)]
pub fn ascending(keys: &[f64]) -> Vec<usize> {
    // With these bits flipped, whole numbers compare as `total_cmp` has it.
    let rank = |key: &f64| key.to_bits() ^ ((key.to_bits() as i64 >> 63) as u64 | 1 << 63);
    let mut ranks: Vec<(u64, usize)> = keys.iter().map(rank).zip(0..).collect();
    ranks.sort_by_key(|(rank, _)| *rank);
    ranks.into_iter().map(|(_, index)| index).collect()
}

/// A stable sort.
pub fn sort_by<T>(items: &mut [T], key: impl Fn(&T) -> f64) {
    let mut order = ascending(&items.iter().map(key).collect::<Vec<_>>());
    // Each cycle of the permutation is followed once, and marked as done on the way.
    for start in 0..items.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            items.swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let keys = [f64::NEG_INFINITY, -2.5, -1e-300, -0.0, 0.0, 1.0, 3.0, f64::INFINITY];
        for count in 0..60 {
            let mut own: Vec<_> = (0..count).map(|k| (keys[rng.random_range(0..8)], k)).collect();
            let mut standard = own.clone();
            super::sort_by(&mut own, |item| item.0);
            standard.sort_by(|a, b| a.0.total_cmp(&b.0));
            assert_eq!(own, standard);
        }
    }
}
