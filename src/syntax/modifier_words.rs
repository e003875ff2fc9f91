//! The words that are modifiers, and what each one reads after it.

use super::tree::{Action, Expr, Test, Total};
use crate::arith::Binary;
use crate::dice::{Badge, Rank};

pub(super) type ModifierWord = (&'static str, Reads);

/// What follows a modifier's word, and the action that they make.
#[derive(Clone, Copy)]
pub(super) enum Reads {
    Nothing(Action<'static>),
    /// An optional n.
    Amount(for<'a> fn(Option<&'a Expr<'a>>) -> Action<'a>),
    /// An optional test.
    Test(for<'a> fn(Option<Test<'a>>) -> Action<'a>),
    /// An optional n, of dice to choose by rank.
    Rank(Rank),
    /// A set of values to keep or drop, or else as `Rank`.
    SetOrRank(Rank),
    /// An optional test, of faces to roll again.
    Reroll {
        once: bool,
    },
    /// An optional n and an optional comparison, of equal dice to find.
    Sets {
        counts: bool,
    },
    /// Rules in braces.
    Map,
    /// A colour in brackets, and an optional set.
    Paint,
    /// The limit of an explosion, which is an error by itself.
    Limit,
}

pub(super) const COMMON_MODIFIERS: &[ModifierWord] = &[
    ("r", Reads::Reroll { once: false }),
    ("ro", Reads::Reroll { once: true }),
    ("u", Reads::Nothing(Action::Unique)),
    ("lim", Reads::Limit),
    ("k", Reads::SetOrRank(Rank::KeepHighest)),
    ("kh", Reads::Rank(Rank::KeepHighest)),
    ("kl", Reads::Rank(Rank::KeepLowest)),
    ("km", Reads::Rank(Rank::KeepMiddle)),
    ("d", Reads::SetOrRank(Rank::DropLowest)),
    ("dl", Reads::Rank(Rank::DropLowest)),
    ("l", Reads::Rank(Rank::DropLowest)),
    ("dh", Reads::Rank(Rank::DropHighest)),
    ("h", Reads::Rank(Rank::DropHighest)),
    ("min", Reads::Amount(|n| bound(n, Binary::Max, Total::Min))),
    ("max", Reads::Amount(|n| bound(n, Binary::Min, Total::Max))),
    ("v", Reads::Map),
    ("t", Reads::Test(|test| Action::Double(test))),
    ("f", Reads::Test(|test| Action::Failure(test))),
    ("avg", Reads::Nothing(Action::Total(Total::Avg))),
    ("sum", Reads::Nothing(Action::Total(Total::Sum))),
    ("m", Reads::Sets { counts: false }),
    ("mt", Reads::Sets { counts: true }),
    ("s", Reads::Nothing(Action::Sort { descending: false })),
    ("sa", Reads::Nothing(Action::Sort { descending: false })),
    ("sd", Reads::Nothing(Action::Sort { descending: true })),
    (
        "cs",
        Reads::Test(|test| Action::Badge(Badge::Critical, test)),
    ),
    ("cf", Reads::Test(|test| Action::Badge(Badge::Fumble, test))),
    ("paint", Reads::Paint),
];

/// With an n, `min` and `max` bound each die. Without one, they give the pool its value.
fn bound<'a>(n: Option<&'a Expr<'a>>, clamp: Binary, total: Total) -> Action<'a> {
    n.map_or(Action::Total(total), |n| Action::Change(clamp, n))
}

/// The longest modifier at the start of `letters`.
pub(super) fn longest_modifier(
    tables: &[&'static [ModifierWord]],
    letters: &str,
) -> Option<ModifierWord> {
    let first = letters.bytes().next()?;
    let rows = tables.iter().copied().flatten();
    let fitting = rows.filter(|(word, _)| word.as_bytes()[0] == first && letters.starts_with(word));
    fitting
        .min_by_key(|(word, _)| letters.len() - word.len())
        .copied()
}
