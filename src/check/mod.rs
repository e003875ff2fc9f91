//! From a tree to the [ir](crate::ir): names, types, guards and warnings.
//!
//! Dialects, defaults and the order of modifiers end here.

mod bags;
mod call;
mod checker;
mod doubts;
mod expr;
mod faces;
mod guards;
mod modifiers;
mod names;
mod operands;
mod order;
mod pool;
mod scope;
mod settings;
mod statement;
mod values;

pub(crate) use settings::Settings;
pub(crate) use statement::check;
