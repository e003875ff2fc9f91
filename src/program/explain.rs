//! Plain code in plain words. It reads the bytecode, not the text, so it says what a dialect really made of a formula.

use super::{Code, Leave, Op, Statement, Take};
use crate::arith::{Binary, Compare, Scalar, Unary};
use crate::dice::{
    Change, Die, Each, Member, Operand, Rank, Reducer, Rolling, Step, Test, Written,
};
use crate::value::Value;

/// Definitions can expand a short formula to a million instructions, of which nobody wants to read.
const LONGEST: usize = 2000;

/// A description, and whether it needs brackets inside another.
#[derive(Clone, Default)]
struct Phrase {
    words: String,
    is_loose: bool,
}

impl Phrase {
    fn new(mut words: String, is_loose: bool) -> Self {
        if let Some((end, _)) = words
            .char_indices()
            .nth(LONGEST)
            .filter(|_| words.len() > LONGEST)
        {
            words.replace_range(end.., "…");
        }
        Self { words, is_loose }
    }

    /// As it stands where a single number is expected.
    fn as_number(&self) -> String {
        if self.words.contains(' ') {
            format!("({})", self.words)
        } else {
            self.words.clone()
        }
    }

    fn tight(&self) -> String {
        if self.is_loose {
            format!("({})", self.words)
        } else {
            self.words.clone()
        }
    }
}

struct Teller<'a> {
    code: &'a Code,
    stack: Vec<Phrase>,
    /// What has been said of each chain of branches that is open.
    open: Vec<String>,
}

pub(super) fn explain(code: &Code) -> String {
    let mut teller = Teller {
        code,
        stack: code
            .params
            .iter()
            .map(|name| Phrase::new(name.clone(), false))
            .collect(),
        open: Vec::new(),
    };
    code.statements
        .iter()
        .map(|statement| teller.statement(statement))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Teller<'_> {
    fn statement(&mut self, statement: &Statement) -> String {
        const MOST_INSTRUCTIONS: usize = 10_000;
        let words = if statement.ops.len() > MOST_INSTRUCTIONS {
            format!("a formula of {} instructions", statement.ops.len())
        } else {
            statement
                .ops
                .clone()
                .for_each(|pc| self.instruction(self.code.ops[pc]));
            self.pop().words
        };
        let name = statement.name.map(|name| self.code.typed(name));
        self.stack
            .push(Phrase::new(name.unwrap_or("").to_owned(), false));
        let range = match statement.range.map(|range| range.bounds()) {
            Some((Some(low), Some(high))) if low < high => format!(" (from {low} to {high})"),
            Some((Some(low), None)) => format!(" ({low} or more)"),
            Some((None, Some(high))) => format!(" ({high} or less)"),
            _ => String::new(),
        };
        format!(
            "{}{words}{range}",
            name.map_or_else(String::new, |name| format!("{name} is "))
        )
    }

    fn pop(&mut self) -> Phrase {
        self.stack.pop().unwrap_or_default()
    }

    fn instruction(&mut self, op: Op) {
        let (words, is_loose) = match op {
            Op::Int(value) => (value.to_string(), false),
            Op::Const(index) => (self.value(self.code.constants[index as usize]), false),
            Op::DiceCount => ("the number of faces drawn so far".to_owned(), false),
            Op::Load(Take::Value | Take::Both, slot) | Op::Raise(slot) => {
                return self.stack.push(self.stack[slot as usize].clone());
            }
            Op::Load(_, slot) => (
                format!("the dice of {}", self.stack[slot as usize].tight()),
                false,
            ),
            Op::End => return drop(self.stack.swap_remove(self.stack.len() - 2)),
            Op::Binary(op) | Op::Each(Each::Left(op) | Each::Right(op), _) => {
                let (right, left) = (self.pop(), self.pop());
                binary(op, &left, &right)
            }
            Op::Unary(op) | Op::Each(Each::Unary(op), _) => (unary(op, &self.pop().tight()), true),
            Op::Clamp => {
                let (high, low, value) = (self.pop(), self.pop(), self.pop());
                (
                    format!(
                        "{} held between {} and {}",
                        value.tight(),
                        low.tight(),
                        high.tight()
                    ),
                    true,
                )
            }
            Op::Cmp(relation) | Op::Check(relation) => {
                let (right, left) = (self.pop(), self.pop());
                (
                    format!(
                        "whether {} is {}",
                        left.words,
                        related(relation, &right.tight())
                    ),
                    true,
                )
            }
            Op::Roll(pool) => (
                self.dice(
                    self.code.pools[pool as usize].count,
                    &self.code.pools[pool as usize].die,
                ),
                false,
            ),
            Op::Step(step) => return self.step(&self.code.steps[step as usize]),
            Op::Reduce(Leave::Dice, _) => return,
            Op::Reduce(_, reducer) => return self.reducer(&self.code.reducers[reducer as usize]),
            Op::Spread => (format!("each of {}", self.pop().words), true),
            Op::Group => (String::new(), false),
            Op::Item => {
                let (item, group) = (self.pop(), self.pop());
                (
                    if group.words.is_empty() {
                        item.tight()
                    } else {
                        format!("{} and {}", group.words, item.tight())
                    },
                    true,
                )
            }
            // The count's phrase stands for the group, and an empty one for the counter.
            Op::Repeat(_) => (String::new(), false),
            Op::Next(_) => {
                let (item, _, count) = (self.pop(), self.pop(), self.pop());
                (
                    format!("{} separate rolls of {}", count.as_number(), item.tight()),
                    true,
                )
            }
            Op::Again(_) => {
                let (condition, roll) = (self.pop(), self.pop());
                let condition = condition
                    .words
                    .trim_start_matches("whether ")
                    .replace(&roll.words, "it");
                (
                    format!("{}, rolled again until {condition}", roll.words),
                    true,
                )
            }
            Op::If(_) | Op::ElseIf(_) => {
                let before = if matches!(op, Op::ElseIf(_)) {
                    self.open.pop().unwrap_or_default()
                } else {
                    String::new()
                };
                let condition = self.pop().words;
                return self.open.push(
                    Phrase::new(
                        format!(
                            "{before}if {}, then ",
                            condition.trim_start_matches("whether ")
                        ),
                        true,
                    )
                    .words,
                );
            }
            Op::Else(_) => {
                let (then, before) = (self.pop(), self.open.pop().unwrap_or_default());
                return self
                    .open
                    .push(format!("{before}{}; otherwise ", then.tight()));
            }
            Op::EndIf => (
                self.open.pop().unwrap_or_default() + &self.pop().tight(),
                true,
            ),
            _ => return,
        };
        self.stack.push(Phrase::new(words, is_loose));
    }

    fn value(&self, value: Scalar) -> String {
        format!("{:?}", Value::new(value, &self.code.texts))
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Fixed(value) => self.value(value),
            Operand::Slot(slot) => self.stack[slot as usize].as_number(),
        }
    }

    fn dice(&self, count: Operand, die: &Die) -> String {
        const NUMBERS: [&str; 11] = [
            "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        ];
        let noun = if count.written() == Some(1) {
            "die"
        } else {
            "dice"
        };
        let spelt = count
            .written()
            .and_then(|count| NUMBERS.get(count as usize));
        let count = spelt.map_or_else(|| self.operand(count), |count| (*count).to_owned());
        match die {
            Die::Range {
                first: 1,
                sides: Operand::Fixed(sides),
            } => {
                format!("{count} {}-sided {noun}", self.value(*sides))
            }
            Die::Range { first: 1, sides } => {
                format!("{count} {noun} with {} sides", self.operand(*sides))
            }
            _ => {
                let faces = die.faces(&Written);
                let run = |(start, (low, high))| {
                    if low == high {
                        self.value(faces.face(start))
                    } else {
                        format!("{low} to {high}")
                    }
                };
                format!(
                    "{count} {noun} with faces {}",
                    faces
                        .runs()
                        .take(LONGEST)
                        .map(run)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
        }
    }

    fn test(&self, test: &Test) -> String {
        let member = |member: &Member| match *member {
            Member::Is(Compare::Eq, operand) => self.operand(operand),
            Member::Is(relation, operand) => related(relation, &self.operand(operand)),
            Member::Between(low, high) => {
                format!("{} to {}", self.operand(low), self.operand(high))
            }
        };
        if *test == Test::any() {
            "anything".to_owned()
        } else {
            test.members()
                .iter()
                .map(member)
                .collect::<Vec<_>>()
                .join(" or ")
        }
    }

    fn rank(&self, rank: Rank, n: Operand) -> String {
        let which = match rank {
            Rank::KeepHighest | Rank::DropHighest => "highest",
            Rank::KeepLowest | Rank::DropLowest => "lowest",
            Rank::KeepMiddle => "middle",
            Rank::Nth => return format!("the die in place {} from the top", self.operand(n)),
        };
        if n.written() == Some(1) {
            format!("the {which}")
        } else {
            format!("the {which} {}", self.operand(n))
        }
    }

    fn rolling(&self, rolling: &Rolling) -> String {
        let rerolls = [(&rolling.reroll, ""), (&rolling.once, " once")]
            .into_iter()
            .filter(|(test, _)| !test.is_empty());
        let mut parts: Vec<String> = rerolls
            .map(|(test, once)| format!("rerolling {}{once}", self.test(test)))
            .collect();
        parts.extend(
            rolling
                .unique
                .then(|| "rerolling repeated faces".to_owned()),
        );
        parts.extend(rolling.explosion.as_ref().map(|explosion| {
            let limit = explosion.limit.map_or_else(String::new, |limit| {
                format!(" at most {} times", self.operand(limit))
            });
            let (added, less) = (
                if explosion.compound {
                    " into the same die"
                } else {
                    ""
                },
                if explosion.penetrate {
                    ", with 1 less for each extra roll"
                } else {
                    ""
                },
            );
            format!(
                "exploding on {}{added}{limit}{less}",
                self.test(&explosion.test)
            )
        }));
        parts.join(" and ")
    }

    fn step(&mut self, step: &Step) {
        let words = match step {
            Step::Rolling(rolling) => self.rolling(rolling),
            Step::Rank(rank, n) => {
                format!(
                    "{} {}",
                    if rank.is_drop() {
                        "dropping"
                    } else {
                        "keeping"
                    },
                    self.rank(*rank, *n)
                )
            }
            Step::Filter { test, keep } => {
                format!(
                    "{} those that are {}",
                    if *keep { "keeping" } else { "dropping" },
                    self.test(test)
                )
            }
            Step::Change(Change::With(Binary::Max, n)) => {
                format!("raising each to at least {}", self.operand(*n))
            }
            Step::Change(Change::With(Binary::Min, n)) => {
                format!("lowering each to at most {}", self.operand(*n))
            }
            Step::Change(Change::With(op, n)) => {
                format!("with {}{} on each", op.symbol(), self.operand(*n))
            }
            Step::Change(Change::Map(rules)) => {
                let rules: Vec<String> = rules
                    .iter()
                    .map(|(test, to)| format!("{} as {}", self.test(test), self.operand(*to)))
                    .collect();
                format!("counting {}", rules.join(" and "))
            }
            Step::Mark(_) => return,
        };
        let pool = self.pop();
        self.stack
            .push(Phrase::new(format!("{}, {words}", pool.words), true));
    }

    fn reducer(&mut self, reducer: &Reducer) {
        let pool = self.pop();
        let lead = match reducer {
            Reducer::Sum | Reducer::Join if pool.words.starts_with("one ") && !pool.is_loose => {
                return self.stack.push(pool);
            }
            Reducer::Sum => "the sum of".to_owned(),
            Reducer::Ranked(rank, n) if *rank == Rank::Nth || n.written() == Some(1) => {
                format!("{} of", self.rank(*rank, *n))
            }
            Reducer::Ranked(rank, n) => format!("the sum of {} of", self.rank(*rank, *n)),
            Reducer::Count(scoring) => {
                let success: Vec<String> =
                    scoring.success.iter().map(|test| self.test(test)).collect();
                let extras = [(&scoring.double, "plus"), (&scoring.failure, "less")]
                    .into_iter()
                    .filter(|(test, _)| !test.is_empty());
                let extras: String = extras
                    .map(|(test, sign)| format!(", {sign} how many are {},", self.test(test)))
                    .collect();
                format!("how many are {}{extras} among", success.join(" and "))
            }
            Reducer::Mean { floor } => {
                format!("the mean{} of", if *floor { ", rounded down," } else { "" })
            }
            Reducer::Size => "how many there are of".to_owned(),
            Reducer::Sets(n, test) => {
                format!(
                    "how many values that are {} show at least {} times among",
                    self.test(test),
                    self.operand(*n)
                )
            }
            Reducer::Function(function) => function.signature().words.to_owned(),
            Reducer::Join => "the faces of".to_owned(),
        };
        self.stack
            .push(Phrase::new(format!("{lead} {}", pool.words), true));
    }
}

fn related(relation: Compare, to: &str) -> String {
    let words = match relation {
        Compare::Lt => "less than",
        Compare::Le => "at most",
        Compare::Gt => "more than",
        Compare::Ge => "at least",
        Compare::Eq => "equal to",
        Compare::Ne => "other than",
    };
    format!("{words} {to}")
}

fn binary(op: Binary, left: &Phrase, right: &Phrase) -> (String, bool) {
    let (first, second) = (left.tight(), right.tight());
    let words = match op {
        // Sums read from left to right without brackets.
        Binary::Add => format!("{}, plus {second}", left.words),
        Binary::Sub => format!("{}, minus {second}", left.words),
        Binary::Mul => format!("{first} times {second}"),
        Binary::Div => format!("{first} divided by {second}"),
        Binary::FloorDiv => format!("{first} divided by {second}, rounded down"),
        Binary::Mod | Binary::Rem => format!("the remainder of {first} divided by {second}"),
        Binary::Pow => format!("{first} to the power of {second}"),
        Binary::Min => format!("the lower of {first} and {second}"),
        Binary::Max => format!("the higher of {first} and {second}"),
    };
    (words, true)
}

fn unary(op: Unary, of: &str) -> String {
    let function = match op {
        Unary::Floor => return format!("{of} rounded down"),
        Unary::Ceil => return format!("{of} rounded up"),
        Unary::Round => return format!("{of} rounded"),
        Unary::Not => return format!("whether {of} is false"),
        Unary::Truth => return format!("whether {of} is true"),
        Unary::Neg => "negative",
        Unary::Abs => "absolute value",
        Unary::Sqrt => "square root",
        Unary::Exp => "exponential",
        Unary::Log => "natural logarithm",
        Unary::Sin => "sine",
        Unary::Cos => "cosine",
        Unary::Tan => "tangent",
    };
    format!("the {function} of {of}")
}
