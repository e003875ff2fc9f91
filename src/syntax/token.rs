//! Runs the grammar and names what it found.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use pest::Parser as _;
use pest::Token::{End, Start};

use crate::arith::Compare;
use crate::platform::with_stack;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

/// The tokens of a folded text. The last is [`TokenKind::End`].
pub(super) fn tokenize<'a>(arena: &'a Bump, text: &str) -> &'a [Token] {
    let mut tokens = ArenaVec::with_capacity_in(text.len().min(64) + 1, arena);
    let mut push = |kind, start: usize, end: usize| {
        tokens.push(Token {
            kind,
            start: start as u32,
            end: end as u32,
        });
    };
    // pest refuses to run with less than 64 KiB of stack left.
    match with_stack(128 << 10, || Grammar::parse(Rule::tokens, text)) {
        Ok(pairs) => {
            // The marks of where rules start and end are cheaper to read than pairs are.
            let mut start = 0;
            for mark in pairs.tokens() {
                match mark {
                    Start { pos, .. } => start = pos.pos(),
                    End {
                        rule: Rule::token,
                        pos,
                    } => push(kind(&text[start..pos.pos()]), start, pos.pos()),
                    End {
                        rule: Rule::stray,
                        pos,
                    } => push(TokenKind::Stray, start, pos.pos()),
                    End { .. } => {}
                }
            }
        }
        // The grammar matches every text, unless the host has set pest's limit on calls.
        Err(_) => push(TokenKind::Stray, 0, text.len()),
    }
    let end = tokens.last().map_or(0, |last| last.end);
    tokens.push(Token {
        kind: TokenKind::End,
        start: end,
        end,
    });
    tokens.into_bump_slice()
}

/// The kind of a token that the grammar has cut out.
fn kind(token: &str) -> TokenKind {
    match token.as_bytes() {
        b"+" => TokenKind::Plus,
        b"-" => TokenKind::Minus,
        b"*" => TokenKind::Star,
        b"**" | b"^" => TokenKind::Power,
        b"/" => TokenKind::Slash,
        b"//" => TokenKind::DoubleSlash,
        b"%" => TokenKind::Percent,
        b"!" => TokenKind::Bang,
        b"=" => TokenKind::Equals,
        b"==" => TokenKind::Relation(Compare::Eq),
        b"<>" => TokenKind::Relation(Compare::Ne),
        b"<" => TokenKind::Relation(Compare::Lt),
        b"<=" => TokenKind::Relation(Compare::Le),
        b">" => TokenKind::Relation(Compare::Gt),
        b">=" => TokenKind::Relation(Compare::Ge),
        b":=" => TokenKind::Define,
        b"(" => TokenKind::Open,
        b")" => TokenKind::Close,
        b"{" => TokenKind::OpenBrace,
        b"}" => TokenKind::CloseBrace,
        b"[[" => TokenKind::OpenInline,
        b"]]" => TokenKind::CloseInline,
        b"#{" => TokenKind::HashBrace,
        b"," => TokenKind::Comma,
        b";" => TokenKind::Semicolon,
        b".." => TokenKind::Dots,
        b"$" => TokenKind::Dollar,
        [b'0'..=b'9' | b'.', ..] => TokenKind::Number,
        [b'[', ..] => TokenKind::Label,
        [b'"', ..] => TokenKind::Text,
        [b'#', ..] => TokenKind::Comment,
        b"\n" | b"\r" => TokenKind::LineEnd,
        _ => TokenKind::Word,
    }
}
