//! Warnings about calls that have a meaning, but probably not the intended one.

use crate::dice::Rank;
use crate::error::{Span, Warning};
use crate::source::SourceMap;
use crate::syntax::tree::{Expr, Kind};

/// `highest(1d20, 1d20)` takes as many dice as the second roll says.
pub(super) fn die_as_n(
    source: &SourceMap,
    rank: Rank,
    pool: &Expr<'_>,
    n: &Expr<'_>,
    call: Span,
) -> Option<Warning> {
    if rank == Rank::Nth || !matches!(n.unlabelled().kind, Kind::Pool(_)) {
        return None;
    }
    let [name, other] = if rank == Rank::KeepHighest {
        ["highest", "max"]
    } else {
        ["lowest", "min"]
    };
    let pool = source.quote(pool.span);
    let n = source.quote(n.span);
    let hint = format!(
        "write `{other}({pool}, {n})` to choose between the two, or `{name}({pool}, ({n}))` to say \
         so"
    );
    let message = "the second roll is how many dice to take";
    Some(Warning::new(call, message, hint))
}

/// `count(5d6>=5)` is 5.
pub(super) fn count_of_a_count(
    source: &SourceMap,
    argument: &Expr<'_>,
    call: Span,
) -> Option<Warning> {
    let Kind::Pool(pool) = argument.unlabelled().kind else {
        return None;
    };
    let mut actions = pool.modifiers.iter().map(|modifier| modifier.action);
    actions.any(|action| action.counts()).then(|| {
        let count = source.quote(argument.span);
        let hint = format!("`{count}` alone counts the successes");
        Warning::new(call, "this counts all the dice, not the successes", hint)
    })
}
