//! What a name means where it is used.

use rustc_hash::FxHashMap;

use super::bags::{EntryId, OpenBags};
use crate::error::Span;
use crate::ir::NodeId;
use crate::syntax::tree::Statement;

/// Where a statement stands. It can see only the names before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Program(usize),
    Bag(EntryId),
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Value(NodeId),
    Definition(&'a Statement<'a>, Home),
}

/// A name that the program itself gives.
struct OwnName<'a> {
    statement: usize,
    meaning: Meaning<'a>,
    is_used: bool,
}

/// The statement or definition whose text is being checked.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    home: Home,
    pub span: Span,
    /// The local names before this one belong to its callers, and are not visible.
    first_local: usize,
}

pub(super) struct Scope<'a> {
    pub frame: Frame,
    /// Arguments, and the names of `until`.
    pub locals: Vec<(&'a str, NodeId)>,
    own: FxHashMap<&'a str, OwnName<'a>>,
    pub params: FxHashMap<&'a str, NodeId>,
    pub bags: OpenBags<'a>,
    pub bag_values: FxHashMap<EntryId, NodeId>,
}

impl<'a> Scope<'a> {
    pub fn new(bags: OpenBags<'a>) -> Self {
        Self {
            frame: Frame {
                home: Home::Program(0),
                span: Span::default(),
                first_local: 0,
            },
            locals: Vec::new(),
            own: FxHashMap::default(),
            params: FxHashMap::default(),
            bags,
            bag_values: FxHashMap::default(),
        }
    }

    /// Moves into a statement, and gives the frame to [`leave`](Self::leave) it for.
    pub fn enter(&mut self, statement: &Statement<'a>, home: Home) -> Frame {
        let inner = Frame {
            home,
            span: statement.span,
            first_local: self.locals.len(),
        };
        std::mem::replace(&mut self.frame, inner)
    }

    pub fn leave(&mut self, outer: Frame) {
        self.locals.truncate(self.frame.first_local);
        self.frame = outer;
    }

    /// Gives a statement of the program its name, and tells whether the name was free.
    pub fn define(&mut self, key: &'a str, statement: usize, meaning: Meaning<'a>) -> bool {
        let name = OwnName {
            statement,
            meaning,
            is_used: false,
        };
        self.own.insert(key, name).is_none()
    }

    /// Whether a name of the program's own has been resolved.
    pub fn is_used(&self, key: &str) -> bool {
        self.own.get(key).is_some_and(|own| own.is_used)
    }

    fn visible_locals(&self) -> &[(&'a str, NodeId)] {
        &self.locals[self.frame.first_local..]
    }

    /// About how many comparisons [`resolve`](Self::resolve) makes.
    pub fn lookup_cost(&self, key: &str) -> usize {
        self.visible_locals().len() + key.len() + self.bags.len()
    }

    pub fn resolve(&mut self, key: &str) -> Option<Meaning<'a>> {
        if let Some(&(_, node)) = self.visible_locals().iter().rfind(|(own, _)| *own == key) {
            return Some(Meaning::Value(node));
        }
        if let Home::Program(here) = self.frame.home
            && let Some(own) = self.own.get_mut(key)
            && own.statement < here
        {
            own.is_used = true;
            return Some(own.meaning);
        }
        if let Some(&node) = self.params.get(key) {
            return Some(Meaning::Value(node));
        }
        let before = match self.frame.home {
            Home::Program(_) => None,
            Home::Bag(entry) => Some(entry),
        };
        let entry = self.bags.find(key, before)?;
        Some(match self.bag_values.get(&entry) {
            Some(&node) => Meaning::Value(node),
            None => Meaning::Definition(self.bags.statement(entry)?, Home::Bag(entry)),
        })
    }

    /// The names that a misspelt one may have meant.
    pub fn known_names(&self) -> Vec<&'a str> {
        let is_in_program = matches!(self.frame.home, Home::Program(_));
        let locals = self.visible_locals().iter().map(|(key, _)| key);
        let own = self.own.keys().filter(|_| is_in_program);
        let keys = locals.chain(own).chain(self.params.keys());
        keys.copied().chain(self.bags.names()).collect()
    }
}
