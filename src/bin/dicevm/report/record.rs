//! A roll, with all that is needed to repeat it.

use std::collections::BTreeMap;

use dicevm::{Bag, Compiler, Dialect, Error, Face, Limit, Limits, Outcome, Program, Roll};
use serde::{Serialize, Serializer};

use super::notice::Notice;

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The seed of one of several rolls that start from `seed`, as `dicevm roll -n` makes them. The
/// first has index 0, and `seed` itself. Each has its own, so that its record can be checked alone.
pub fn nth_seed(seed: u64, index: u64) -> u64 {
    if index == 0 {
        return seed;
    }
    // SplitMix64, cut to the 53 bits that every JSON reader keeps whole.
    let mixed = seed.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed ^ mixed >> 31) >> 11
}

/// All that a roll depends on, but for its dice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// The formula.
    pub formula: String,
    /// The dialect that it is read in.
    pub dialect: Dialect,
    /// The name and the value of each parameter.
    pub params: Vec<(String, i64)>,
    /// The bags whose names it may use.
    pub bags: Vec<Bag>,
    /// The limits that it is held to.
    pub limits: Limits,
}

#[derive(Serialize)]
struct RollRecord<'a> {
    results: Vec<Outcome<'a>>,
    dice: Vec<Face<'a>>,
    warnings: Vec<Notice>,
    formula: &'a str,
    dialect: &'static str,
    #[serde(serialize_with = "as_object")]
    params: &'a [(String, i64)],
    seed: Option<u64>,
    /// JavaScript rounds a number past 2^53, but leaves a string alone.
    seed_text: Option<String>,
    supplied: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bags: Vec<BTreeMap<&'static str, &'a str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bag_values: Vec<Outcome<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    limits: BTreeMap<&'static str, u64>,
    version: &'static str,
}

fn as_object<S: Serializer>(params: &[(String, i64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(params.iter().map(|(name, value)| (name, value)))
}

impl Recipe {
    /// The recipe of a formula in the default dialect, with no parameters or bags.
    pub fn new(formula: impl Into<String>) -> Self {
        Self {
            formula: formula.into(),
            ..Self::default()
        }
    }

    /// Compiles the formula.
    ///
    /// # Errors
    /// As [`Compiler::compile`].
    pub fn compile(&self) -> Result<Program, Error> {
        let mut compiler = Compiler::new()
            .dialect(self.dialect)
            .limits(self.limits.clone());
        for bag in &self.bags {
            compiler = compiler.bag(bag);
        }
        for (name, _) in &self.params {
            compiler = compiler.param(name);
        }
        compiler.compile(&self.formula)
    }

    /// The values of the parameters, for [`Program::roll_with`].
    pub fn values(&self) -> Vec<i64> {
        self.params.iter().map(|&(_, value)| value).collect()
    }

    /// The record of a `roll` of this recipe, which [`verify`](super::verify()) can check once it
    /// is written as JSON. `seed` is what the roll's `Vm` was given just before it, and `None` if
    /// the faces were supplied.
    pub fn record<'a>(&'a self, roll: &'a Roll, seed: Option<u64>) -> impl Serialize + 'a {
        let stored = |bag: &'a Bag| BTreeMap::from([("name", bag.name()), ("text", bag.text())]);
        let changed_limits = (Limit::ALL.iter())
            .filter(|&&limit| self.limits.get(limit) != Limits::new().get(limit))
            .map(|&limit| (limit.name(), self.limits.get(limit)));
        RollRecord {
            results: roll.results().collect(),
            dice: roll.faces().collect(),
            warnings: roll.warnings().cloned().map(Notice::Warning).collect(),
            formula: &self.formula,
            dialect: self.dialect.name(),
            params: &self.params,
            seed,
            seed_text: seed.map(|seed| seed.to_string()),
            supplied: roll.is_supplied(),
            bags: self.bags.iter().map(stored).collect(),
            bag_values: roll.bag_values().collect(),
            limits: changed_limits.collect(),
            version: VERSION,
        }
    }
}
