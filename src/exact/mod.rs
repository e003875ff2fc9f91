//! The exact engine: plain code run over distributions, in floats or in big integers.
//!
//! It does not model the limits on one run (draws, work, scratch, or a pool that explodes past its size): it gives
//! the odds of the formula as if those were lifted.

mod budget;
mod dist;
mod enumerate;
mod evaluate;
mod numbers;
mod pool;
mod reduce;
mod rolling;
mod statements;
mod uses;
mod walk;
mod weight;

use std::sync::atomic::AtomicBool;

use budget::{Budget, Found, Refusal};
use dashu_int::UBig;
use dist::sum;
use evaluate::{Entry, Evaluator};
use statements::{Outcomes, Slice};
use uses::Uses;
use weight::Weight;

use crate::arith::Scalar;
use crate::error::Error;
use crate::limits::Limit;
use crate::program::Code;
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
    let Question {
        code,
        units,
        cancel,
        ..
    } = *question;
    let budget = Budget::new(units, code.limits.get(Limit::Outcomes), cancel);
    let found = if question.fractions {
        answer::<UBig>(question, &budget)
    } else {
        answer::<f64>(question, &budget)
    };
    found.map_err(|refusal| {
        Error::fault(
            if let Refusal::Over(limit) = refusal {
                limit
            } else {
                Limit::Exact
            },
            &code.limits,
            code.whole_span(),
        )
    })
}

fn answer<W: Weight>(question: &Question<'_>, budget: &Budget<'_>) -> Found<Vec<Odds>> {
    let (mut tolerance, mut has_method) = (MOST_CUT / 8.0, true);
    loop {
        let Question {
            code,
            params,
            targets,
            ..
        } = *question;
        let found = if has_method {
            evaluate::<W>(question, budget, tolerance)
        } else {
            enumerate::enumerate(code, params, targets, budget, tolerance)
        };
        let results = match found {
            Err(Refusal::NoMethod) if std::mem::take(&mut has_method) => continue,
            found => found?,
        };
        // Loops multiply what is cut, and `until` divides it by the chance of its condition.
        let cut = results
            .iter()
            .map(|result| result.lost.cut.share(&result.total))
            .fold(0.0, f64::max);
        if cut < MOST_CUT {
            return results
                .into_iter()
                .zip(targets)
                .map(|(result, &target)| into_odds(code, target, result, budget))
                .collect();
        }
        tolerance *= MOST_CUT / cut / 8.0;
        if tolerance < 1e-290 {
            return Err(Refusal::Over(Limit::Exact));
        }
    }
}

fn evaluate<W: Weight>(
    question: &Question<'_>,
    budget: &Budget<'_>,
    tolerance: f64,
) -> Found<Vec<Outcomes<W>>> {
    let code = question.code;
    budget.spend(code.ops.len(), 40)?;
    let uses = Uses::new(code);
    let mut evaluator = Evaluator::new(code, budget, &uses, tolerance);
    evaluator.stack.0.extend(
        question
            .params
            .iter()
            .map(|&param| Entry::certain(Scalar::int(param))),
    );
    let fallible: Vec<usize> = (0..code.statements.len())
        .filter(|&statement| code.statements[statement].may_fail)
        .collect();
    question
        .targets
        .iter()
        .map(|&target| Slice::new(&mut evaluator, target, &fallible)?.from(0))
        .collect()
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
        code.success(&code.statements[target], *value, *verdict) == Some(true)
    });
    let success = sum(succeeded.map(|(_, weight)| weight)).share(&total);
    let mut items: Vec<(Scalar, W)> = items
        .into_iter()
        .map(|((value, _), weight)| (canonical(value, code.texts.len()), weight))
        .collect();
    items.sort_by(|a, b| a.0.compare(b.0));
    items.dedup_by(|next, kept| {
        next.0
            .compare(kept.0)
            .is_eq()
            .then(|| kept.1.add(&next.1))
            .is_some()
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
        error: lost.failure.map(|(fault, pc)| code.error(fault, pc)),
        truncated: lost.cut.share(&total),
        bin_width: None,
        weights: W::into_weights(items.into_iter().map(|(_, weight)| weight).collect(), total),
    })
}
