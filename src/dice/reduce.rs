//! From the dice that a pool keeps to its value.

use smallvec::SmallVec;

use super::{Operand, Rank, Slots, Test};
use crate::arith::{Binary, Form, Scalar, Unary};
use crate::error::Fault;

#[derive(Clone, Debug)]
pub(crate) enum Reducer {
    Sum,
    /// The sum of a window of ranks.
    Ranked(Rank, Operand),
    Count(Box<Scoring>),
    /// The mean, rounded down if `floor`.
    Mean {
        floor: bool,
    },
    /// How many dice there are.
    Size,
    /// How many values match and show at least n times.
    Sets(Operand, Box<Test>),
    /// The size of the largest set of equal dice.
    LargestSet,
    /// The value of that set.
    Mode,
    Distinct,
    Straight,
    /// The faces of text dice.
    Join,
}

/// How each die of a count scores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scoring {
    /// A success meets all of these.
    pub success: SmallVec<[Test; 1]>,
    pub double: Test,
    pub failure: Test,
}

impl Scoring {
    #[inline]
    pub fn succeeds(&self, value: Scalar, slots: &impl Slots) -> bool {
        self.success.iter().all(|test| test.matches(value, slots))
    }

    #[inline]
    pub fn score(&self, value: Scalar, slots: &impl Slots) -> i64 {
        i64::from(self.succeeds(value, slots)) + i64::from(self.double.matches(value, slots))
            - i64::from(self.failure.matches(value, slots))
    }

    /// The least and most that one die can score.
    pub fn bounds(&self) -> (i64, i64) {
        (
            -i64::from(!self.failure.is_empty()),
            1 + i64::from(!self.double.is_empty()),
        )
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.success.iter().chain([&self.double, &self.failure])
    }
}

impl Reducer {
    /// Whether [`apply`](Self::apply) needs the dice in rising order.
    pub fn needs_order(&self) -> bool {
        matches!(
            self,
            Self::Ranked(..)
                | Self::Sets(..)
                | Self::LargestSet
                | Self::Mode
                | Self::Distinct
                | Self::Straight
        )
    }

    /// Units of work for each die visited. One that sorts them visits each several times.
    #[inline]
    pub fn cost(&self) -> u64 {
        match self {
            Self::Count(scoring) => scoring
                .tests()
                .map(|test| test.members().len() as u64)
                .sum(),
            Self::Sets(_, test) => 4 + test.members().len() as u64,
            _ if self.needs_order() => 4,
            _ => 1,
        }
    }

    pub fn visit_slots(&self, visit: &mut impl FnMut(u32)) {
        let operand = |operand: Operand| operand.slot().into_iter().for_each(&mut *visit);
        match self {
            Self::Ranked(_, n) => [*n].into_iter().for_each(operand),
            Self::Count(scoring) => scoring.tests().flat_map(Test::operands).for_each(operand),
            Self::Sets(n, test) => test.operands().chain([*n]).for_each(operand),
            _ => {}
        }
    }

    /// The value of `dice`. `texts` is the number of texts in the program.
    #[inline]
    pub fn apply<D>(&self, dice: &[D], slots: &impl Slots, texts: usize) -> Result<Scalar, Fault>
    where
        D: Copy + Into<Scalar>,
    {
        let values = dice.iter().map(|&die| die.into());
        let size = |size: usize| Scalar::int(size as i64);
        Ok(match self {
            Self::Sum => sum(dice)?,
            Self::Ranked(rank, n) => sum(&dice[rank.window(n.whole(slots), dice.len())])?,
            Self::Count(scoring) => {
                Scalar::int(values.map(|value| scoring.score(value, slots)).sum())
            }
            Self::Mean { floor } => mean(sum(dice)?, dice.len(), *floor)?,
            Self::Size => size(dice.len()),
            Self::Sets(n, test) => size(
                runs(dice)
                    .filter(|&(value, len)| {
                        len as i64 >= n.whole(slots) && test.matches(value, slots)
                    })
                    .count(),
            ),
            Self::LargestSet => size(runs(dice).map(|(_, len)| len).max().unwrap_or(0)),
            // Of several greatest, `max_by_key` gives the last: the highest value.
            Self::Mode => runs(dice)
                .max_by_key(|&(_, len)| len)
                .map_or(Scalar::ZERO, |(value, _)| value),
            Self::Distinct => size(runs(dice).count()),
            Self::Straight => size(straight(dice)),
            Self::Join => join(values, texts),
        })
    }
}

#[inline(always)]
pub(crate) fn sum<D: Copy + Into<Scalar>>(dice: &[D]) -> Result<Scalar, Fault> {
    let whole = dice
        .iter()
        .try_fold(0_i64, |sum, &die| sum.checked_add(die.into().as_int()?));
    whole.map_or_else(|| sum_in_general(dice), |whole| Ok(Scalar::int(whole)))
}

/// Whole dice are added in 128 bits, so that their order cannot decide whether the sum overflows.
#[cold]
fn sum_in_general<D: Copy + Into<Scalar>>(dice: &[D]) -> Result<Scalar, Fault> {
    let (mut whole, mut rest) = (0, Scalar::ZERO);
    for &die in dice {
        match die.into().as_int() {
            Some(value) => whole += i128::from(value),
            None => rest = Binary::Add.apply(rest, die.into())?,
        }
    }
    match rest.as_ratio() {
        Some((num, den)) => {
            let num = whole
                .checked_mul(den.into())
                .and_then(|whole| whole.checked_add(num.into()));
            Scalar::ratio(num.ok_or(Fault::Overflow)?, den.into())
        }
        None => Scalar::float(whole as f64 + rest.to_f64()),
    }
}

/// The mean of `dice` dice that add up to `total`; 0 of none.
pub(crate) fn mean(total: Scalar, dice: usize, floor: bool) -> Result<Scalar, Fault> {
    let mean = Binary::Div.apply(total, Scalar::int(dice.max(1) as i64))?;
    if floor {
        Unary::Floor.apply(mean)
    } else {
        Ok(mean)
    }
}

/// Each value among sorted dice, and how many show it.
pub(crate) fn runs<D: Copy + Into<Scalar>>(dice: &[D]) -> impl Iterator<Item = (Scalar, usize)> {
    dice.chunk_by(|&a, &b| a.into().compare(b.into()).is_eq())
        .map(|run| (run[0].into(), run.len()))
}

fn straight<D: Copy + Into<Scalar>>(dice: &[D]) -> usize {
    let (mut longest, mut length, mut next) = (0, 0, None);
    for (value, _) in runs(dice) {
        length = if next.is_some_and(|next| value.compare(next).is_eq()) {
            length + 1
        } else {
            1
        };
        longest = longest.max(length);
        next = Binary::Add.apply(value, Scalar::ONE).ok();
    }
    longest
}

/// The faces of text dice as one value: digits from 1 in base `texts + 1`, the first die lowest.
pub(crate) fn join(
    faces: impl DoubleEndedIterator<Item = Scalar> + ExactSizeIterator,
    texts: usize,
) -> Scalar {
    let count = faces.len();
    let digit = |face: Scalar| face.words().0 as u64 + 1;
    let base = texts as u64 + 1;
    // Judged by the count alone, so that the same dice in another order are packed too.
    if u32::try_from(count)
        .ok()
        .and_then(|count| base.checked_pow(count))
        .is_none()
    {
        return Scalar::many(count as u64);
    }
    let packed = faces
        .rev()
        .fold(0, |packed, face| packed * base + digit(face));
    if count == 1 {
        Scalar::text(packed as usize - 1)
    } else {
        Scalar::joined(packed)
    }
}

/// The indices of the texts in a value that [`join`] made.
pub(crate) fn split(value: Scalar, texts: usize) -> impl Iterator<Item = usize> {
    let base = texts as u64 + 1;
    let packed = match value.form() {
        Form::Text(index) => index as u64 + 1,
        Form::Joined(packed) => packed,
        _ => 0,
    };
    std::iter::successors(Some(packed), move |rest| Some(rest / base))
        .take_while(|&rest| rest > 0)
        .map(move |rest| (rest % base) as usize - 1)
}
