//! Runs the grammar and names what it found.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use pest::Parser as _;

use crate::arith::Compare;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Word,
    Text,
    Label,
    Comment,
    LineEnd,
    Stray,
    End,
    Plus,
    Minus,
    Star,
    Power,
    Slash,
    DoubleSlash,
    Percent,
    Bang,
    /// A lone `=`, which binds or compares.
    Equals,
    Relation(Compare),
    Define,
    Open,
    Close,
    OpenBrace,
    CloseBrace,
    OpenInline,
    CloseInline,
    HashBrace,
    Comma,
    Semicolon,
    Dots,
    Dollar,
}

/// A token and its bytes in the folded text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// The tokens of a folded text. The last is [`Kind::End`].
pub(super) fn tokenize<'a>(arena: &'a Bump, text: &str) -> &'a [Token] {
    let mut tokens = ArenaVec::with_capacity_in(text.len().min(64) + 1, arena);
    let mut start = 0;
    // The grammar matches every text. It fails only if the host has set pest's process-wide call limit.
    let Ok(pairs) = Grammar::parse(Rule::tokens, text) else {
        let end = text.len() as u32;
        return arena.alloc_slice_copy(&[
            Token { kind: Kind::Stray, start: 0, end },
            Token { kind: Kind::End, start: end, end },
        ]);
    };
    for edge in pairs.tokens() {
        match edge {
            pest::Token::Start { pos, .. } => start = pos.pos(),
            pest::Token::End { rule, pos } => {
                let kind = kind(rule, &text.as_bytes()[start..pos.pos()]);
                tokens.push(Token { kind, start: start as u32, end: pos.pos() as u32 });
            }
        }
    }
    let end = tokens.last().map_or(0, |last| last.end);
    tokens.push(Token { kind: Kind::End, start: end, end });
    tokens.into_bump_slice()
}

fn kind(rule: Rule, bytes: &[u8]) -> Kind {
    match (rule, bytes) {
        (Rule::number, _) => Kind::Number,
        (Rule::word, _) => Kind::Word,
        (Rule::text, _) => Kind::Text,
        (Rule::label, _) => Kind::Label,
        (Rule::comment, _) => Kind::Comment,
        (Rule::line_end, _) => Kind::LineEnd,
        (_, b"+") => Kind::Plus,
        (_, b"-") => Kind::Minus,
        (_, b"*") => Kind::Star,
        (_, b"**" | b"^") => Kind::Power,
        (_, b"/") => Kind::Slash,
        (_, b"//") => Kind::DoubleSlash,
        (_, b"%") => Kind::Percent,
        (_, b"!") => Kind::Bang,
        (_, b"=") => Kind::Equals,
        (_, b"==") => Kind::Relation(Compare::Eq),
        (_, b"<>") => Kind::Relation(Compare::Ne),
        (_, b"<") => Kind::Relation(Compare::Lt),
        (_, b"<=") => Kind::Relation(Compare::Le),
        (_, b">") => Kind::Relation(Compare::Gt),
        (_, b">=") => Kind::Relation(Compare::Ge),
        (_, b":=") => Kind::Define,
        (_, b"(") => Kind::Open,
        (_, b")") => Kind::Close,
        (_, b"{") => Kind::OpenBrace,
        (_, b"}") => Kind::CloseBrace,
        (_, b"[[") => Kind::OpenInline,
        (_, b"]]") => Kind::CloseInline,
        (_, b"#{") => Kind::HashBrace,
        (_, b",") => Kind::Comma,
        (_, b";") => Kind::Semicolon,
        (_, b"..") => Kind::Dots,
        (_, b"$") => Kind::Dollar,
        _ => Kind::Stray,
    }
}
