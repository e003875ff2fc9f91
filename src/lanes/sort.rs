//! Sorting each lane's dice, with comparisons that do not depend on the dice.

use fearless_simd::dispatch;

use super::column::{Column, LANES, Lane};

/// Puts at least two pairs of rows in falling order.
///
/// It is Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M), with a pair of rows for each element and a merge
/// for each exchange. That stores little more than half as many rows, and storing is what takes the time.
pub(super) fn sort_in_pairs<T: Lane>(pairs: &mut [[Column<'_, T>; 2]]) {
    let (len, top) = (pairs.len(), pairs.len().next_power_of_two() / 2);
    let mut bit = top;
    // A bit for each of the first pairs that a merge has left in order.
    let mut ordered = 0_u64;
    while bit > 0 {
        let (mut upper, mut wanted, mut gap) = (top, 0, bit);
        loop {
            for pair in (0..len - gap).filter(|pair| pair & bit == wanted) {
                if let Ok([[a, b], [c, d]]) = pairs.get_disjoint_mut([pair, pair + gap]) {
                    let both = if pair + gap < 64 {
                        1 << pair | 1 << (pair + gap)
                    } else {
                        0
                    };
                    merge([a, b, c, d], both != 0 && ordered & both == both);
                    ordered |= both;
                }
            }
            if upper == bit {
                break;
            }
            (gap, upper, wanted) = (upper - bit, upper / 2, bit);
        }
        bit /= 2;
    }
}

fn merge<T: Lane>([a, b, c, d]: [&mut Column<'_, T>; 4], pairs_are_ordered: bool) {
    #[inline(always)]
    fn pass<T: Lane, const ORDERED: bool>(
        a: &mut [T; LANES],
        b: &mut [T; LANES],
        c: &mut [T; LANES],
        d: &mut [T; LANES],
    ) {
        let order = |a: T, b: T| (a.max(b), a.min(b));
        for lane in 0..LANES {
            let (mut first, mut second) = ((a[lane], b[lane]), (c[lane], d[lane]));
            if !ORDERED {
                (first, second) = (order(first.0, first.1), order(second.0, second.1));
            }
            let (highs, lows) = (order(first.0, second.0), order(first.1, second.1));
            (a[lane], (b[lane], c[lane]), d[lane]) = (highs.0, order(highs.1, lows.0), lows.1);
        }
    }
    a.shelf.count_passes(4);
    let (level, a, b, c, d) = (
        a.shelf.level,
        a.lanes_mut(),
        b.lanes_mut(),
        c.lanes_mut(),
        d.lanes_mut(),
    );
    dispatch!(level, _ => if pairs_are_ordered { pass::<T, true>(a, b, c, d) } else { pass::<T, false>(a, b, c, d) });
}
