//! Whose dice are wanted.
//!
//! A pool function or a one-item group wants the dice inside its argument. That wish passes down to
//! the pools, and through a name to the node that it reads. Any other pool keeps only its value.

use super::facts::{Demand, Leave, Reach, Take};
use super::node::{Node, NodeId, NodeKind, Origin};
use crate::dice::Each;

/// A reader always stands after what it reads, so one pass from the end is enough.
pub(super) fn mark_wanted_dice(nodes: &mut [Node]) {
    for index in (0..nodes.len()).rev() {
        let (earlier, rest) = nodes.split_at_mut(index);
        let Node { kind, demand, .. } = &rest[0];
        let is_wanted = demand.leave != Leave::Value;
        match kind {
            NodeKind::Call(call) => ask(earlier, call.pool, Leave::Dice),
            NodeKind::Pool(pool) => {
                if let Origin::Inside(item) | Origin::Spread(item) = pool.origin {
                    ask(earlier, item, Leave::Dice);
                }
            }
            NodeKind::Name(value) if is_wanted => ask(earlier, *value, Leave::Both),
            NodeKind::Binary(_, left, right) => {
                pass_on(earlier, *left, *demand);
                pass_on(earlier, *right, *demand);
            }
            NodeKind::Unary(_, inner)
            | NodeKind::Unjudged(inner)
            | NodeKind::Let { body: inner, .. }
            | NodeKind::Until {
                accepted: inner, ..
            } => pass_on(earlier, *inner, *demand),
            NodeKind::Constant(_)
            | NodeKind::Param
            | NodeKind::DiceCount
            | NodeKind::Name(_)
            | NodeKind::Clamp(_)
            | NodeKind::Compare(..)
            | NodeKind::Check(..)
            | NodeKind::Verdict(_)
            | NodeKind::Whole { .. }
            | NodeKind::If { .. } => {}
        }
    }
}

fn ask(nodes: &mut [Node], id: NodeId, leave: Leave) {
    let die_by_die = nodes[id].facts.reach == Reach::Formula;
    pass_on(nodes, id, Demand { leave, die_by_die });
}

fn pass_on(nodes: &mut [Node], id: NodeId, demand: Demand) {
    let node = &mut nodes[id.0 as usize];
    if node.facts.reach.has_dice() {
        node.demand = demand;
    }
}

impl Node {
    /// What the node copies, if it is a name.
    pub fn take(&self) -> Take {
        let has_others = self.facts.reach.has_others();
        match self.demand.leave {
            Leave::Value => Take::Value,
            Leave::Both | Leave::Dice if has_others && self.demand.die_by_die => Take::Spread,
            Leave::Both => Take::Both,
            Leave::Dice if has_others => Take::Rest,
            Leave::Dice => Take::Dice,
        }
    }

    /// What the node does to each die, if it is arithmetic that is done die by die.
    pub fn each(&self, nodes: &[Node]) -> Option<Each> {
        match self.kind {
            _ if !self.demand.die_by_die => None,
            NodeKind::Unary(op, _) => Some(Each::Unary(op)),
            NodeKind::Binary(op, left, _) if nodes[left].facts.reach.has_dice() => {
                Some(Each::Left(op))
            }
            NodeKind::Binary(op, ..) => Some(Each::Right(op)),
            _ => None,
        }
    }
}
