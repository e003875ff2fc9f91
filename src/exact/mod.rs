//! The exact engine: the ir worked out over distributions, in floats or in big integers.
//!
//! It does not model the limits on one run (draws, work, scratch, or a pool that explodes past its
//! size): it gives the odds of the formula as if those were lifted.
#![deny(clippy::wildcard_enum_match_arm)]

mod budget;
mod dist;
mod enumerate;
mod evaluate;
mod explosion;
mod faces;
mod float;
mod integer;
mod keep;
mod need;
mod numbers;
mod odds;
mod ordered;
mod overflow;
mod pool;
mod reduce;
mod rolling;
mod statements;
mod steps;
mod walk;
mod weight;

use std::sync::atomic::AtomicBool;

use budget::{Budget, Found, Refusal};
use dashu_int::UBig;
use dist::sum;
use enumerate::enumerate;
use evaluate::Evaluator;
use statements::{Outcomes, Slice};
use weight::Weight;

use crate::arith::Scalar;
use crate::code::Code;
use crate::error::Error;
use crate::ir::Uses;
use crate::limits::Limit;
use crate::stats::{Odds, canonical};

/// The most probability that endless explosions may leave unaccounted for.
const MOST_CUT: f64 = 1e-12;

pub(crate) struct Question<'a> {
    pub code: &'a Code,
    pub params: &'a [i64],
    /// The statements whose odds are wanted.
    pub targets: &'a [usize],
    pub fractions: bool,
    pub units: u64,
    pub cancel: Option<&'a AtomicBool>,
}

/// The odds of each target, or an error of the limit that finding them would pass.
pub(crate) fn odds(question: &Question<'_>) -> Result<Vec<Odds>, Error> {
    let code = question.code;
    let most_outcomes = code.limits.get(Limit::Outcomes);
    let budget = Budget::new(question.units, most_outcomes, question.cancel);
    let found = if question.fractions {
        answer::<UBig>(question, &budget)
    } else {
        answer::<f64>(question, &budget)
    };
    found.map_err(|refusal| {
        let limit = match refusal {
            Refusal::Over(limit) => limit,
            Refusal::NoMethod => Limit::Exact,
        };
        code.error_at(limit, code.source.whole_span())
    })
}

fn answer<W: Weight>(question: &Question<'_>, budget: &Budget<'_>) -> Found<Vec<Odds>> {
    let Question { code, targets, .. } = *question;
    budget.spend(code.ops.len(), 40)?;
    let uses = Uses::new(&code.ir.nodes);
    // The one statement of a short program is worked out whether it can fail or not.
    let statements = &code.ir.statements;
    let may_fail = |&index: &usize| statements.len() > 1 && code.ir.may_fail(&statements[index]);
    let solver = Solver {
        question,
        budget,
        uses: &uses,
        fallible: (0..statements.len()).filter(may_fail).collect(),
    };
    let mut held = Vec::new();
    let mut answers = Vec::with_capacity(targets.len());
    for &target in targets {
        let outcomes = solver.with_little_cut::<W>(target)?;
        held.push(budget.hold_bytes(outcomes.bytes())?);
        answers.push(into_odds(code, target, outcomes, budget)?);
    }
    Ok(answers)
}

struct Solver<'a> {
    question: &'a Question<'a>,
    budget: &'a Budget<'a>,
    uses: &'a Uses<'a>,
    /// The statements that can fail.
    fallible: Vec<usize>,
}

impl Solver<'_> {
    /// Tightens the cut and starts again, until less than [`MOST_CUT`] is left out.
    fn with_little_cut<W: Weight>(&self, target: usize) -> Found<Outcomes<W>> {
        let mut tolerance = MOST_CUT / 8.0;
        while tolerance > 1e-290 {
            let outcomes = self.outcomes::<W>(target, tolerance)?;
            // Loops multiply what is cut, and `until` divides it by the chance of its condition.
            let cut = outcomes.lost.cut.share(&outcomes.total);
            if cut < MOST_CUT {
                return Ok(outcomes);
            }
            tolerance *= MOST_CUT / cut / 8.0;
        }
        Err(Refusal::Over(Limit::Exact))
    }

    fn outcomes<W: Weight>(&self, target: usize, tolerance: f64) -> Found<Outcomes<W>> {
        let Question { code, params, .. } = *self.question;
        let mut evaluator = Evaluator::new(code, params, self.budget, self.uses, tolerance);
        match Slice::new(&mut evaluator, target, &self.fallible)?.from(0) {
            Err(Refusal::NoMethod) => enumerate(code, params, target, self.budget, tolerance),
            found => found,
        }
    }
}

fn into_odds<W: Weight>(
    code: &Code,
    target: usize,
    result: Outcomes<W>,
    budget: &Budget<'_>,
) -> Found<Odds> {
    budget.spend(result.items.len(), budget::ENTRY)?;
    let Outcomes { items, lost, total } = result;
    let succeeded = items.iter().filter(|((value, verdict), _)| {
        code.ir.statements[target].succeeded(*value, *verdict) == Some(true)
    });
    let success = sum(succeeded.map(|(_, weight)| weight)).share(&total);
    let mut items: Vec<(Scalar, W)> = items
        .into_iter()
        .map(|((value, _), weight)| (canonical(value, code.texts.len()), weight))
        .collect();
    items.sort_by(|a, b| a.0.compare(b.0));
    items.dedup_by(|(value, weight), (kept, sum)| {
        let is_same = value.compare(*kept).is_eq();
        if is_same {
            sum.add(weight);
        }
        is_same
    });
    let mut numbers = items
        .iter()
        .map(|(value, _)| *value)
        .filter(|value| !value.is_text());
    let ends = numbers
        .next()
        .map(|low| (low, numbers.next_back().unwrap_or(low)));
    items.retain(|(_, weight)| !weight.is_zero());
    Ok(Odds {
        outcomes: items
            .iter()
            .map(|(value, weight)| (*value, weight.share(&total)))
            .collect(),
        ends,
        success,
        errors: lost.failed.share(&total),
        error: lost.failure.map(|(fault, span)| code.error_at(fault, span)),
        truncated: lost.cut.share(&total),
        bin_width: None,
        weights: W::into_weights(items.into_iter().map(|(_, weight)| weight).collect(), total),
    })
}
