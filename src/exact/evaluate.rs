//! Walks the ir over distributions.
//!
//! The children of a node are independent of each other. A name that is used twice is not
//! independent of itself, so its scope is worked out once for each of its outcomes, and the results
//! are mixed.

use std::rc::Rc;

use super::budget::{Budget, Found, INSTRUCTION, Refusal};
use super::dist::{Dist, Lost};
use super::need::Need;
use super::numbers::Values;
use super::odds::{Bindings, Hands, NodeOdds};
use super::pool::{Brood, Hand};
use super::steps::PoolWork;
use super::weight::Weight;
use crate::arith::{self, Binary, Scalar};
use crate::code::Code;
use crate::dice::{Each, Operand};
use crate::error::Span;
use crate::ir::{
    Arm, Leave, Node, NodeId, NodeKind, Origin, Placed, PoolNode, Success, Take, Uses,
};
use crate::limits::Limit;
use crate::platform::descend;

pub(super) struct Evaluator<'a, W> {
    pub code: &'a Code,
    pub budget: &'a Budget<'a>,
    pub uses: &'a Uses<'a>,
    pub names: Bindings<W>,
    /// The most weight that one pool may cut.
    tolerance: f64,
    /// The node that gives the statement at hand its value, and what is needed of its dice.
    last: (NodeId, Need<'a>),
    depth: usize,
}

impl<'a, W: Weight> Evaluator<'a, W> {
    pub fn new(
        code: &'a Code,
        params: &[i64],
        budget: &'a Budget<'a>,
        uses: &'a Uses<'a>,
        tolerance: f64,
    ) -> Self {
        let values = params
            .iter()
            .map(|&param| NodeOdds::certain(Scalar::int(param)));
        Self {
            code,
            budget,
            uses,
            names: Bindings((0..).map(NodeId).zip(values).collect()),
            tolerance,
            last: (NodeId(0), Need::Dice),
            depth: 0,
        }
    }

    /// The odds of a statement, whose readers have this `need` of its dice.
    pub fn statement(&mut self, root: NodeId, need: Need<'a>) -> Found<NodeOdds<W>> {
        let mut last = root;
        while let NodeKind::Let { body, .. } = self.code.ir[last].kind {
            last = body;
        }
        self.last = (last, need);
        self.node(root)
    }

    fn node(&mut self, id: NodeId) -> Found<NodeOdds<W>> {
        let instructions = self.code.ir[id].kind.instructions();
        self.budget.spend(instructions, INSTRUCTION)?;
        self.depth += 1;
        let odds = descend(self.depth, || self.odds_of(id));
        self.depth -= 1;
        odds
    }

    fn values(&mut self, id: NodeId) -> Found<Values<W>> {
        self.node(id)?.into_values(self.budget)
    }

    /// The values of one node, worked out while those of another are in memory.
    fn values_beside(&mut self, id: NodeId, other: &Values<W>) -> Found<Values<W>> {
        let _held = self.budget.hold_bytes(other.bytes())?;
        self.values(id)
    }

    fn odds_of(&mut self, id: NodeId) -> Found<NodeOdds<W>> {
        let budget = self.budget;
        let node = &self.code.ir[id];
        let at = |fault| (fault, node.span);
        let values = match &node.kind {
            NodeKind::Constant(value) => Dist::certain(*value),
            NodeKind::Param => return Ok(self.names.0[&id].clone()),
            NodeKind::DiceCount => return Err(Refusal::NoMethod),
            NodeKind::Name(value) => return self.name(node, *value),
            NodeKind::Unary(op, operand) if node.demand.die_by_die => {
                let dice = self.node(*operand)?;
                return self.each(
                    node,
                    Each::Unary(*op),
                    dice,
                    NodeOdds::certain(Scalar::ZERO),
                );
            }
            NodeKind::Unary(op, operand) => {
                (self.values(*operand)?).map(budget, |value| op.apply(value).map_err(at))?
            }
            NodeKind::Binary(..) => return self.chain(id),
            NodeKind::Clamp(children) => self.clamp(*children, node.span)?,
            &NodeKind::Compare(relation, left, right) => {
                let left = self.values(left)?;
                left.compare(relation, self.values_beside(right, &left)?, budget)?
            }
            &NodeKind::Check(relation, left, right) => {
                let left = self.values(left)?;
                let right = self.values_beside(right, &left)?;
                let judged = left.pair(&right, budget, |&left, &right| {
                    Ok(Hand::judged(left, relation.holds(left, right)))
                });
                return judged.map(NodeOdds::Hands);
            }
            NodeKind::Verdict(check) => {
                let judged = self.node(*check)?.into_hands();
                judged.map(budget, |hand| Ok(hand.verdict.into()))?
            }
            NodeKind::Unjudged(check) => self.values(*check)?,
            NodeKind::Whole { value, role, .. } => {
                let limits = &self.code.limits;
                let admit = |value| role.admit(value, limits).map(Scalar::int).map_err(at);
                self.values(*value)?.map(budget, admit)?
            }
            NodeKind::If { arms, otherwise } => self.branches(arms, *otherwise)?,
            NodeKind::Let { values, body } => {
                return self.scope(values, &mut |this| this.node(*body));
            }
            &NodeKind::Until {
                roll,
                condition,
                accepted,
            } => {
                let last_roll = self.until(roll.node, condition, node.span)?;
                self.names.0.insert(roll.node, NodeOdds::Hands(last_roll));
                let odds = self.node(accepted);
                self.names.0.remove(&roll.node);
                return odds;
            }
            NodeKind::Pool(pool) => {
                return self.scope(&pool.operands, &mut |this| this.pool(id, pool));
            }
            NodeKind::Call(call) => {
                let dice = self.node(call.pool)?;
                if call.operands.is_empty() {
                    return self.work(node.span).value(dice.into_hands(), &call.reducer);
                }
                // What is lost with the dice is lost before any operand is rolled.
                let _held = dice.hold(budget)?;
                return NodeOdds::mix(dice.into_hands().gathered(), budget, |dice| {
                    self.scope(&call.operands, &mut |this| {
                        this.work(node.span).value(dice.clone(), &call.reducer)
                    })
                });
            }
        };
        Ok(NodeOdds::Values(values))
    }

    /// Works out `body` for each case of the values, which it reads by name.
    fn scope(
        &mut self,
        values: &[Placed],
        body: &mut dyn FnMut(&mut Self) -> Found<NodeOdds<W>>,
    ) -> Found<NodeOdds<W>> {
        let [Placed { node, .. }, later @ ..] = values else {
            return body(self);
        };
        let odds = self.node(*node)?;
        let _value_held = odds.hold(self.budget)?;
        let cases = odds.cases(self.uses.of(*node));
        let _cases_held = self.budget.hold_bytes(cases.bytes())?;
        self.depth += 1;
        let odds = NodeOdds::mix(cases, self.budget, |case| {
            self.budget.spend(1, INSTRUCTION)?;
            self.names.0.insert(*node, case);
            descend(self.depth, || self.scope(later, body))
        });
        self.depth -= 1;
        self.names.0.remove(node);
        odds
    }

    fn name(&self, name: &Node, value: NodeId) -> Found<NodeOdds<W>> {
        let hands = match &self.names.0[&value] {
            NodeOdds::Hands(hands) => hands,
            values @ NodeOdds::Values(_) => return Ok(values.clone()),
        };
        if name.take() == Take::Value
            && name.facts.success != Success::Verdict
            && let Some(only) = hands.as_certain()
        {
            return Ok(NodeOdds::certain(only.value));
        }
        let copy = self.work(name.span).copy(hands.clone(), name.take());
        copy.map(NodeOdds::Hands)
    }

    fn chain(&mut self, id: NodeId) -> Found<NodeOdds<W>> {
        let ir = &self.code.ir;
        let (first, links) = ir.chain(id);
        self.budget.spend(links.len() - 1, INSTRUCTION)?;
        let mut left = self.node(first)?;
        for link in links {
            let node = &ir[link.node];
            let _held = left.hold(self.budget)?;
            let right = self.node(link.right)?;
            left = match node.each(&ir.nodes) {
                Some(each @ Each::Right(_)) => self.each(node, each, right, left)?,
                Some(each @ (Each::Left(_) | Each::Unary(_))) => {
                    self.each(node, each, left, right)?
                }
                None => self.binary(link.op, left, right, node.span)?,
            };
        }
        Ok(left)
    }

    fn binary(
        &self,
        op: Binary,
        left: NodeOdds<W>,
        right: NodeOdds<W>,
        span: Span,
    ) -> Found<NodeOdds<W>> {
        if left.has_dice() || right.has_dice() {
            let joined = self
                .work(span)
                .join(op, left.into_hands(), right.into_hands());
            return joined.map(NodeOdds::Hands);
        }
        let left = left.into_values(self.budget)?;
        let right = right.into_values(self.budget)?;
        let values = left.binary(op, &right, self.budget, span);
        values.map(NodeOdds::Values)
    }

    fn each(
        &self,
        node: &Node,
        each: Each,
        dice: NodeOdds<W>,
        others: NodeOdds<W>,
    ) -> Found<NodeOdds<W>> {
        let others = others.into_values(self.budget)?;
        let work = self.work(node.span);
        let changed = work.each(each, node.demand.leave, dice.into_hands(), others);
        changed.map(NodeOdds::Hands)
    }

    fn clamp(&mut self, [value, low, high]: [NodeId; 3], span: Span) -> Found<Values<W>> {
        let values = self.values(value)?;
        let _held = self.budget.hold_bytes(values.bytes())?;
        let low = self.values(low)?;
        let high = self.values_beside(high, &low)?;
        let bounds = low.pair(&high, self.budget, |&low, &high| Ok((low, high)))?;
        values.pair(&bounds, self.budget, |&value, &(low, high)| {
            arith::clamp(value, low, high).map_err(|fault| (fault, span))
        })
    }

    /// A branch that cannot be taken is not worked out.
    fn branches(&mut self, arms: &[Arm], otherwise: NodeId) -> Found<Values<W>> {
        let budget = self.budget;
        let unreached = || Dist::weighed([], Lost::none());
        let mut reached = Vec::new();
        let mut goes_on = true;
        for arm in arms {
            let truths = (self.values(arm.condition)?).map(budget, |value| Ok(value.is_true()))?;
            let can_be = |truth: bool| truths.items.iter().any(|(own, _)| *own == truth);
            goes_on = can_be(false);
            let then = match can_be(true) {
                true => self.values(arm.then)?,
                false => unreached(),
            };
            let held = budget.hold_bytes(then.bytes())?;
            reached.push((truths, then, held));
            if !goes_on {
                break;
            }
        }
        let mut rest = match goes_on {
            true => self.values(otherwise)?,
            false => unreached(),
        };
        for (truths, then, _) in reached.into_iter().rev() {
            rest = truths.then(
                budget,
                |truth| Ok(if truth { &then } else { &rest }.clone()),
            )?;
        }
        Ok(rest)
    }

    /// The last roll of an `until`. A try that is rejected counts for nothing.
    fn until(&mut self, roll: NodeId, condition: NodeId, span: Span) -> Found<Hands<W>> {
        let budget = self.budget;
        let rolls = self.node(roll)?.into_hands();
        let _held = budget.hold_bytes(rolls.bytes())?;
        let tries = rolls.then(budget, |hand| {
            let case = NodeOdds::Hands(Dist::certain(hand.clone()));
            self.names.0.insert(roll, case);
            let truths = self.values(condition)?;
            truths.map(budget, |truth| Ok(truth.is_true().then(|| hand.clone())))
        })?;
        let accepted = tries.items.into_iter();
        let accepted: Vec<_> =
            (accepted.filter_map(|(hand, weight)| Some((hand?, weight)))).collect();
        if accepted.is_empty() && tries.lost.failure.is_none() {
            return Ok(Dist::failing((Limit::Draws.into(), span)));
        }
        Ok(Dist::weighed(accepted, tries.lost))
    }
}

/// The part of the walk that is about dice.
impl<W: Weight> Evaluator<'_, W> {
    fn work(&self, span: Span) -> PoolWork<'_, W> {
        PoolWork {
            names: &self.names,
            budget: self.budget,
            texts: self.code.texts.len(),
            tolerance: self.tolerance,
            span,
        }
    }

    /// A pool whose operands are bound.
    fn pool(&mut self, id: NodeId, pool: &PoolNode) -> Found<NodeOdds<W>> {
        let node = &self.code.ir[id];
        let first = match &pool.origin {
            Origin::Roll(first) => self.work(node.span).roll(first, &pool.steps)?,
            Origin::Items(items) => self.group(items.iter().map(|item| item.node))?,
            Origin::One(item) => self.group([*item].into_iter())?,
            Origin::Repeat { count, item } => self.repeat(*count, *item)?,
            Origin::Inside(item) => self.node(*item)?.into_hands(),
            Origin::Spread(item) => {
                let dice = self.node(*item)?.into_hands();
                self.work(node.span).spread(dice)?
            }
        };
        let work = self.work(node.span);
        let dice = work.steps(first, pool)?;
        let (last, need) = &self.last;
        let need = if *last == id { need } else { &Need::Dice };
        match (node.demand.leave, need) {
            (Leave::Dice, _) => work.unreduced(dice),
            (Leave::Value, _) | (Leave::Both, Need::Value) => work.value(dice, &pool.reducer),
            (Leave::Both, Need::Counts(classes)) => work.classified(dice, classes, &pool.reducer),
            (Leave::Both, Need::Dice) => work.value_and_dice(dice, &pool.reducer),
        }
    }

    fn group(&mut self, items: impl Iterator<Item = NodeId>) -> Found<Hands<W>> {
        let mut group = Hand::from(Scalar::ZERO);
        let mut held = Vec::new();
        for item in items {
            let values = self.values(item)?;
            held.push(self.budget.hold_bytes(values.bytes())?);
            group.add_group(1, Brood::single(values).into());
        }
        Ok(Dist::certain(group))
    }

    /// The turns are alike and independent, so the item is worked out once.
    fn repeat(&mut self, count: Operand, item: NodeId) -> Found<Hands<W>> {
        let budget = self.budget;
        let counts = match count {
            Operand::Fixed(count) => Dist::certain(count),
            Operand::Slot(node) => self.names.0[&NodeId(node)].clone().into_values(budget)?,
        };
        let mut brood = None;
        counts.then(budget, |count| {
            let mut group = Hand::from(Scalar::ZERO);
            if count.is_true() {
                let brood = match &brood {
                    Some(known) => known,
                    None => brood.insert(Brood::single(self.values(item)?).into()),
                };
                group.add_group(count.words().0 as usize, Rc::clone(brood));
            }
            Ok(Dist::certain(group))
        })
    }
}
