//! The parser's state, and moving over tokens. The phrases are in `statement`, `expr`, `pool` and `modifier`.

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use super::doubts::Landmarks;
use super::fold::{Folded, fold};
use super::prose::starts_with_mention;
use super::token::{Kind, Token, tokenize};
use super::tree::{self, Expr, Name};
use super::{Dialect, Reading};
use crate::arith::{Compare, Scalar};
use crate::error::{Error, Fault, LONGEST_QUOTE, Span, Warning};
use crate::limits::Limit;
use crate::platform::descend;

pub(super) type Parsed<T> = Result<T, Error>;

/// A place among the tokens. It is `Copy`, so looking ahead is saving and restoring it.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    index: usize,
    /// What is left of the token at `index`: modifiers are cut from the front of a word.
    pub token: Token,
    /// Where the last thing taken ended.
    pub taken: u32,
    /// Brackets that are open. Inside any, a line end is a space.
    brackets: u32,
    pub comment: Option<(u32, u32)>,
}

pub(super) struct Parser<'a, 'r> {
    pub arena: &'a Bump,
    pub reading: Reading<'r>,
    pub dialect: Dialect,
    pub warnings: &'r mut Vec<Warning>,
    pub source: Folded<'a>,
    tokens: &'a [Token],
    pub at: Cursor,
    depth: usize,
    /// Where the statement being read starts.
    pub statement_start: u32,
    pub mentions: ArenaVec<'a, &'a str>,
    /// The names that `until` has bound around the cursor.
    pub bound: ArenaVec<'a, &'a str>,
    pub definitions: rustc_hash::FxHashSet<&'a str>,
    pub landmarks: Landmarks<'a>,
}

impl<'a, 'r> Parser<'a, 'r> {
    #[inline(always)]
    pub fn new(
        arena: &'a Bump,
        text: &'a str,
        base: u32,
        reading: Reading<'r>,
        warnings: &'r mut Vec<Warning>,
    ) -> Self {
        let source = Folded::new(arena, text, base, reading.dialect == Dialect::Adr);
        let tokens = tokenize(arena, source.text);
        let mut parser = Self {
            arena,
            reading,
            dialect: reading.dialect,
            warnings,
            source,
            tokens,
            at: Cursor {
                index: 0,
                token: tokens[0],
                taken: u32::MAX,
                brackets: 0,
                comment: None,
            },
            depth: 0,
            statement_start: 0,
            mentions: ArenaVec::new_in(arena),
            bound: ArenaVec::new_in(arena),
            definitions: rustc_hash::FxHashSet::default(),
            landmarks: Landmarks::default(),
        };
        parser.skip_comments();
        parser
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.at.token.kind
    }

    /// The folded text of the current token.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.text_of(self.at.token)
    }

    #[inline]
    pub fn text_of(&self, token: Token) -> &'a str {
        &self.source.text[token.start as usize..token.end as usize]
    }

    /// The letters at the cursor; none if it is not on a word.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.kind() == Kind::Word {
            self.text()
        } else {
            ""
        }
    }

    /// Whether no space comes before the current token.
    #[inline]
    pub fn touches(&self) -> bool {
        self.at.token.start == self.at.taken
    }

    /// Whether the current token may belong to the pool being read.
    #[inline]
    pub fn in_pool(&self) -> bool {
        self.touches() || self.dialect != Dialect::Gurgle
    }

    /// The token after the current one.
    #[inline]
    pub fn next(&self) -> Token {
        self.tokens[(self.at.index + 1).min(self.tokens.len() - 1)]
    }

    /// The kind of the next token, if it touches the current one.
    #[inline]
    pub fn next_touching(&self) -> Option<Kind> {
        Some(self.next())
            .filter(|next| next.start == self.at.token.end)
            .map(|next| next.kind)
    }

    fn step(&mut self) {
        self.at.index = (self.at.index + 1).min(self.tokens.len() - 1);
        self.at.token = self.tokens[self.at.index];
    }

    pub fn take(&mut self) {
        self.at.taken = self.at.token.end;
        self.step();
        self.skip_comments();
    }

    pub fn take_if(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.take();
        }
        found
    }

    /// Takes the first `letters` bytes of the current word.
    pub fn take_letters(&mut self, letters: usize) {
        if letters == self.text().len() {
            return self.take();
        }
        self.at.token.start += letters as u32;
        self.at.taken = self.at.token.start;
    }

    #[inline]
    fn skip_comments(&mut self) {
        loop {
            match self.kind() {
                Kind::Comment => self.skip_comment(1, Self::at_line_end),
                Kind::HashBrace if !self.touches() => self.skip_comment(1, Self::at_line_end),
                Kind::LineEnd if self.at.brackets > 0 => self.step(),
                _ => return,
            }
        }
    }

    /// Reads a comment that starts `mark` bytes into the current token, up to where `ends` says.
    pub fn skip_comment(&mut self, mark: u32, mut ends: impl FnMut(&mut Self) -> bool) {
        let (start, mut end) = (self.at.token.start + mark, self.at.token.end);
        while self.kind() != Kind::End && !ends(self) {
            end = self.at.token.end;
            self.step();
        }
        self.at.comment = Some((start, end));
    }

    pub fn at_line_end(&mut self) -> bool {
        self.kind() == Kind::LineEnd
    }

    /// `#{` opens a set only straight after a pool. Once a term has ended it is a comment like any other.
    pub fn skip_brace_comment(&mut self) {
        if self.kind() == Kind::HashBrace {
            self.skip_comment(1, Self::at_line_end);
            self.skip_comments();
        }
    }

    /// What `look` finds, with the cursor left where it was.
    pub fn ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.at;
        let found = look(self);
        self.at = saved;
        found
    }

    #[inline]
    pub fn here(&self) -> Span {
        self.source.span(self.at.token.start, self.at.token.end)
    }

    /// The span from `start` to the end of the last thing taken.
    #[inline]
    pub fn since(&self, start: u32) -> Span {
        self.source.span(
            start,
            if self.at.taken == u32::MAX {
                start
            } else {
                self.at.taken.max(start)
            },
        )
    }

    /// What was typed since `start`, for a hint to quote. A long stretch would make many hints quadratic.
    pub fn typed_since(&self, start: u32) -> &'a str {
        self.quote(self.since(start))
    }

    pub fn quote(&self, span: Span) -> &'a str {
        Some(self.source.typed(span))
            .filter(|typed| typed.len() <= LONGEST_QUOTE)
            .unwrap_or("…")
    }

    #[inline]
    pub fn node(&self, start: u32, kind: tree::Kind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr {
            span: self.since(start),
            kind,
        })
    }

    pub fn warn(&mut self, doubt: Error) {
        self.warnings.push(Warning::tolerated(doubt));
    }

    /// Whether the cursor is on the `<` of a chat's mention, channel or emoji.
    pub fn at_mention(&self) -> bool {
        self.reading.trailing_words
            && starts_with_mention(&self.source.text[self.at.token.start as usize..])
    }

    /// Reads one level of nesting.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let limits = self.reading.limits;
        limits
            .allow(Limit::Depth, self.depth as u64)
            .map_err(|limit| Error::fault(limit, limits, self.here()))?;
        let found = descend(self.depth, || read(self));
        self.depth -= 1;
        found
    }

    /// Reads what stands between the opening bracket at the cursor and its partner.
    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (close, spelling) = match self.kind() {
            Kind::Open => (Kind::Close, ")"),
            Kind::OpenInline => (Kind::CloseInline, "]]"),
            _ => (Kind::CloseBrace, "}"),
        };
        let open = self.here();
        self.nested(|parser| {
            parser.at.brackets += 1;
            parser.take();
            let found = read(parser)?;
            if parser.kind() == Kind::End {
                return Err(Error::syntax(
                    open,
                    "this bracket is never closed",
                    format!("add a `{spelling}`"),
                ));
            }
            if parser.kind() != close {
                return Err(parser.unexpected(&format!("an operator or `{spelling}`")));
            }
            parser.at.brackets -= 1;
            parser.take();
            Ok(found)
        })
    }

    /// Reads a bracketed list with commas between its items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        self.bracketed(|parser| {
            let mut items = ArenaVec::new_in(parser.arena);
            loop {
                items.push(item(parser)?);
                if !parser.take_if(Kind::Comma) {
                    return Ok(items.into_bump_slice());
                }
            }
        })
    }

    #[inline]
    pub fn at_brackets(&self) -> bool {
        self.kind() == Kind::Open
            || self.kind() == Kind::OpenInline && self.dialect == Dialect::Roll20
    }

    /// Whether the cursor is on `keyword`, and not on a name that starts with it.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.word() == keyword && self.next_touching() != Some(Kind::Number)
    }

    #[inline]
    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.take_if(Kind::Word)
    }

    #[inline]
    pub fn at_name(&self) -> bool {
        match self.kind() {
            Kind::Word => self.text().starts_with(char::is_alphabetic),
            Kind::Dollar => {
                self.dialect == Dialect::Sidekick && self.next_touching() == Some(Kind::Word)
            }
            _ => false,
        }
    }

    /// Takes a word and every letter and digit that follows it.
    pub fn name(&mut self) -> Name<'a> {
        self.take_if(Kind::Dollar);
        let start = self.at.token.start;
        self.take();
        while self.touches() && (self.kind() == Kind::Word || self.at_digits()) {
            self.take();
        }
        Name {
            key: &self.source.text[start as usize..self.at.taken as usize],
            span: self.since(start),
        }
    }

    pub fn at_digits(&self) -> bool {
        self.kind() == Kind::Number && !self.text().contains('.')
    }

    /// The comparison at the cursor, as the dialect reads it. `!=` is not one token, so it is not found here.
    #[inline]
    pub fn relation(&self) -> Option<Compare> {
        match (self.kind(), self.dialect) {
            (Kind::Relation(Compare::Lt), _) if self.at_mention() => None,
            (Kind::Equals, _) => Some(Compare::Eq),
            (Kind::Relation(Compare::Gt), Dialect::Roll20) => Some(Compare::Ge),
            (Kind::Relation(Compare::Lt), Dialect::Roll20) => Some(Compare::Le),
            (Kind::Relation(relation), _) => Some(relation),
            _ => None,
        }
    }

    #[inline]
    pub fn at_not_equal(&self) -> bool {
        self.kind() == Kind::Bang && self.next_touching() == Some(Kind::Equals)
    }

    /// Takes the number at the cursor, whose sign, if it has one, stands at `start`.
    pub fn number(&mut self, start: u32, negative: bool) -> Parsed<&'a Expr<'a>> {
        let text = self.text();
        self.take();
        let number = match text.parse::<i64>() {
            Ok(whole) => Ok(Scalar::int(if negative { -whole } else { whole })),
            Err(_) => decimal(text, negative),
        };
        let number =
            number.map_err(|fault| Error::fault(fault, self.reading.limits, self.since(start)))?;
        Ok(self.node(start, tree::Kind::Number(number)))
    }

    /// Takes the quoted text at the cursor.
    pub fn quoted(&mut self) -> Parsed<&'a Expr<'a>> {
        let (start, span) = (self.at.token.start, self.here());
        let mut text = ArenaString::new_in(self.arena);
        let mut characters = self.source.typed(span).chars().skip(1);
        while let Some(character) = characters.next() {
            match fold(character) {
                '"' => {
                    self.take();
                    return Ok(self.node(start, tree::Kind::Text(text.into_bump_str())));
                }
                '\\' => match characters.next() {
                    Some(escaped) if matches!(fold(escaped), '"' | '\\') => text.push(escaped),
                    _ => {
                        return Err(Error::syntax(
                            span,
                            "unknown escape in this text",
                            r#"only \" and \\ are escapes"#,
                        ));
                    }
                },
                _ => text.push(character),
            }
        }
        Err(Error::syntax(
            span,
            "this text is never closed",
            "end it with a \" on the same line",
        ))
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Error {
        let (span, typed) = (self.here(), self.source.typed(self.here()));
        let found = match (self.kind(), typed.chars().next()) {
            (Kind::End, _) => "the end".to_owned(),
            (Kind::LineEnd, _) => "the end of the line".to_owned(),
            (Kind::Stray, Some(stray)) if !stray.is_ascii_graphic() => {
                format!("U+{:04X}", stray as u32)
            }
            _ => format!("`{typed}`"),
        };
        let hint = match (self.kind(), self.text()) {
            (Kind::End, _) => "finish the formula, or remove its last part",
            (Kind::LineEnd, _) | (Kind::Word, "then" | "else") => {
                "to go on over several lines, put the formula in brackets"
            }
            (Kind::Close | Kind::CloseBrace | Kind::CloseInline, _) => {
                "check that the brackets match and are not empty"
            }
            (Kind::Word, "if" | "not") => {
                "`if` and `not` need brackets here, as in `2 * (if (1d2 == 1) then (3) else (4))`"
            }
            (Kind::Number | Kind::Open | Kind::OpenBrace, _) => {
                "join two terms with an operator, or part them with `;`"
            }
            (Kind::Stray, "²" | "³") => "write a power as in `2d6^2`",
            (Kind::Stray, "'" | "‘" | "’") => {
                "a text stands in double quotes, as in `\"miss\"`"
            }
            (Kind::Stray, "&" | "|") => "write `and` and `or` as words",
            (Kind::Stray, _) => "remove it, or put it in a [label] or a # comment",
            (Kind::Relation(_) | Kind::Equals, _) => "the comparisons are < <= > >= == and !=",
            (Kind::Bang, _) if self.dialect == Dialect::Adr => {
                "pools take no modifiers in the adr dialect"
            }
            (Kind::Dollar, _) if self.dialect != Dialect::Sidekick => {
                "a name starts with `$` only in the sidekick dialect"
            }
            (Kind::Bang, _) => "a modifier follows its dice directly, as in `3d6!+2`",
            _ => "a formula looks like `2d6+2` or `1d20+5 >= 15`",
        };
        Error::syntax(span, format!("expected {expected}, found {found}"), hint)
    }
}

fn decimal(text: &str, negative: bool) -> Result<Scalar, Fault> {
    let (whole, places) = text.split_once('.').unwrap_or((text, ""));
    let places = places.trim_end_matches('0');
    let mut digits = whole
        .bytes()
        .chain(places.bytes())
        .map(|digit| i128::from(digit - b'0'));
    let num = digits
        .try_fold(0_i128, |num, digit| num.checked_mul(10)?.checked_add(digit))
        .ok_or(Fault::Overflow)?;
    let den = 10_i128
        .checked_pow(places.len() as u32)
        .ok_or(Fault::Overflow)?;
    Scalar::ratio(if negative { -num } else { num }, den)
}
