//! How often each name is used. A value that is used twice is not independent of itself.

use rustc_hash::FxHashMap;

use super::facts::{Leave, Take};
use super::node::{Node, NodeId, NodeKind, Origin};
use crate::dice::{HasOperands, Reducer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    #[default]
    Never,
    /// In one place, which is in no loop that the value is outside of.
    Once,
    Often,
}

impl Use {
    pub fn and(self, other: Self) -> Self {
        if self == Self::Never || other == Self::Never {
            self.max(other)
        } else {
            Self::Often
        }
    }
}

/// One place where a node's value is read by name.
#[derive(Clone, Copy)]
pub(crate) struct Read<'a> {
    pub reader: NodeId,
    pub value: NodeId,
    pub used: Use,
    pub take: Take,
    /// The reducer that is given the dice, if nothing else is done with them.
    pub reducer: Option<&'a Reducer>,
}

pub(crate) struct Uses<'a> {
    /// In the order of their readers.
    reads: Vec<Read<'a>>,
    totals: FxHashMap<NodeId, Use>,
}

/// What a node's parents have in store for it.
#[derive(Clone, Copy, Default)]
struct Surroundings<'a> {
    loops: u32,
    reducer: Option<&'a Reducer>,
}

impl<'a> Uses<'a> {
    pub fn new(nodes: &'a [Node]) -> Self {
        let around = surroundings(nodes);
        let mut reads = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let here = around[index];
            let mut read = |value: NodeId, is_once: bool, take: Take| {
                let is_once = is_once && here.loops == around[value.0 as usize].loops;
                reads.push(Read {
                    reader: NodeId(index as u32),
                    value,
                    used: if is_once { Use::Once } else { Use::Often },
                    take,
                    reducer: here.reducer.filter(|_| take == Take::Dice),
                });
            };
            // An operand is the same for every die, so to read it is to use it often.
            let mut operand = |value: NodeId| read(value, false, Take::Value);
            if let NodeKind::Call(call) = &node.kind {
                call.reducer.visit_slots(&mut |id| operand(NodeId(id)));
            } else if let NodeKind::Pool(pool) = &node.kind {
                pool.visit_operands(operand);
                if let Origin::Repeat { count, .. } = pool.origin {
                    count.visit_slots(&mut |id| read(NodeId(id), true, Take::Value));
                }
            } else if let NodeKind::Name(value) = node.kind {
                read(value, true, node.take());
            }
        }
        let mut totals = FxHashMap::<NodeId, Use>::default();
        for read in &reads {
            let total = totals.entry(read.value).or_default();
            *total = total.and(read.used);
        }
        Self { reads, totals }
    }

    /// How often the whole program uses a node by name.
    pub fn of(&self, value: NodeId) -> Use {
        self.totals.get(&value).copied().unwrap_or_default()
    }

    /// The reads that these nodes make.
    pub fn made_by(&self, readers: &std::ops::Range<u32>) -> &[Read<'a>] {
        let place = |id: u32| self.reads.partition_point(|read| read.reader.0 < id);
        &self.reads[place(readers.start)..place(readers.end)]
    }
}

fn surroundings(nodes: &[Node]) -> Vec<Surroundings<'_>> {
    let mut around = vec![Surroundings::default(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        let loops = around[index].loops;
        node.kind
            .visit_children(|child| around[child.0 as usize].loops = loops);
        if let NodeKind::Until { .. } = node.kind {
            node.kind
                .visit_children(|child| around[child.0 as usize].loops += 1);
        } else if let NodeKind::Call(call) = &node.kind {
            around[call.pool.0 as usize].reducer = Some(&call.reducer);
        } else if let NodeKind::Pool(pool) = &node.kind {
            let only_reduces = pool.steps.is_empty() && node.demand.leave == Leave::Value;
            if let Origin::Repeat { item, .. } = pool.origin {
                around[item.0 as usize].loops += 1;
            } else if let Origin::Inside(item) = pool.origin
                && only_reduces
            {
                around[item.0 as usize].reducer = Some(&pool.reducer);
            }
        }
    }
    around
}
