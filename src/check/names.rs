//! The use of a name, and the expansion of definitions.

use super::checker::{Checked, Checker};
use super::scope::{Home, Meaning};
use crate::error::{Error, Span};
use crate::ir::{Lead, NodeId, NodeKind, Placed, Shape};
use crate::limits::Limit;
use crate::syntax::spelling;
use crate::syntax::tree::{Expr, Name, Statement};

impl<'a> Checker<'a> {
    pub fn resolve(&mut self, name: Name<'a>) -> Checked<Meaning<'a>> {
        self.overhead += self.scope.lookup_cost(name.key) / 64;
        self.scope.resolve(name.key).ok_or_else(|| {
            let before = Span {
                start: self.scope.frame.span.start.min(name.span.start),
                end: name.span.start,
            };
            spelling::unknown_name(
                name,
                self.source.typed(name.span),
                self.source.typed(before),
                &self.scope.known_names(),
                self.scope.bags.find(name.key, None).is_some(),
            )
        })
    }

    /// Runs `look` with the names that a definition can see.
    pub fn inside<T>(
        &mut self,
        definition: &Statement<'a>,
        home: Home,
        look: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope.enter(definition, home);
        let found = look(self);
        self.scope.leave(outer);
        found
    }

    /// Checks a definition's body, with these nodes as its arguments.
    pub fn expand(
        &mut self,
        definition: &'a Statement<'a>,
        home: Home,
        arguments: &[NodeId],
    ) -> Checked<NodeId> {
        self.inside(definition, home, |this| {
            let names = definition.arguments.unwrap_or_default();
            for (name, &argument) in names.iter().zip(arguments) {
                this.scope.locals.push((name.key, argument));
            }
            this.term(definition.body)
        })
    }

    pub fn name(
        &mut self,
        span: Span,
        name: Name<'a>,
        arguments: &[&'a Expr<'a>],
    ) -> Checked<(NodeId, Shape)> {
        let meaning = self.resolve(name)?;
        let wanted = match meaning {
            Meaning::Value(_) => 0,
            Meaning::Definition(definition, _) => definition.arguments.map_or(0, <[_]>::len),
        };
        if arguments.len() != wanted {
            let typed = self.source.typed(name.span);
            return Err(wrong_arguments(span, typed, wanted, arguments.len()));
        }
        let (definition, home) = match meaning {
            Meaning::Value(value) => {
                return Ok((self.push(NodeKind::Name(value), span), Shape::Name));
            }
            Meaning::Definition(definition, home) => (definition, home),
        };
        match self.nested(span, |this| this.apply(definition, home, arguments, span)) {
            Ok(node) => Ok((node, Shape::Definition)),
            // Where the expansion happened to pass a limit says nothing; the outermost use does.
            Err(error) => Err(match error.limit() {
                Some(limit @ (Limit::Instructions | Limit::Depth)) => self.fault(limit, span),
                _ => error,
            }),
        }
    }

    fn apply(
        &mut self,
        definition: &'a Statement<'a>,
        home: Home,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Checked<NodeId> {
        let mut values = Vec::new();
        for &argument in arguments {
            values.push(Placed {
                node: self.term(argument)?,
                span: argument.span,
            });
            self.owed += 1;
            self.last_term().lead = Lead::Setting;
        }
        let nodes: Vec<NodeId> = values.iter().map(|value| value.node).collect();
        let body = self.expand(definition, home, &nodes)?;
        if values.is_empty() {
            return Ok(body);
        }
        let values = values.into();
        Ok(self.push(NodeKind::Let { values, body }, span))
    }
}

fn wrong_arguments(span: Span, name: &str, wanted: usize, given: usize) -> Error {
    let hint = match wanted {
        0 => format!("write `{name}` alone, or multiply with `*`"),
        _ => format!("call it as in `{name}({})`", vec!["1"; wanted].join(", ")),
    };
    let message = format!("`{name}` takes {wanted} arguments, not {given}");
    Error::invalid(span, message, hint)
}
