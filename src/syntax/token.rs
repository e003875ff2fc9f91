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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// The tokens of a folded text. The last is [`Kind::End`].
pub(super) fn tokenize<'a>(arena: &'a Bump, text: &str) -> &'a [Token] {
    let mut tokens = ArenaVec::with_capacity_in(text.len().min(64) + 1, arena);
    if simple(text.as_bytes(), &mut tokens).is_none() {
        tokens.clear();
        // pest refuses to run with less than 64 KiB of stack left.
        stacker::maybe_grow(128 << 10, 1 << 20, || by_grammar(text, &mut tokens));
    }
    let end = tokens.last().map_or(0, |last| last.end);
    tokens.push(Token {
        kind: Kind::End,
        start: end,
        end,
    });
    tokens.into_bump_slice()
}

fn by_grammar(text: &str, tokens: &mut ArenaVec<'_, Token>) {
    // The grammar matches every text. It fails only if the host has set pest's process-wide call limit.
    let Ok(pairs) = Grammar::parse(Rule::tokens, text) else {
        return tokens.push(Token {
            kind: Kind::Stray,
            start: 0,
            end: text.len() as u32,
        });
    };
    let token = |pair: pest::iterators::Pair<'_, Rule>| Token {
        kind: kind(pair.as_rule(), pair.as_str().as_bytes()),
        start: pair.as_span().start() as u32,
        end: pair.as_span().end() as u32,
    };
    tokens.extend(pairs.map(token));
}

/// The grammar's tokens for a text of whole numbers, ASCII words, symbols and spaces; it gives up on any other.
/// Such a formula would spend half of its time to compile in pest.
fn simple(text: &[u8], tokens: &mut ArenaVec<'_, Token>) -> Option<()> {
    let mut start = 0;
    while let rest @ [first, ..] = &text[start..] {
        let run = |is_part: fn(&u8) -> bool| rest.iter().take_while(|byte| is_part(byte)).count();
        let (kind, len) = match first {
            b' ' => {
                start += 1;
                continue;
            }
            b'0'..=b'9' => (Kind::Number, run(u8::is_ascii_digit)),
            b'a'..=b'z' => (Kind::Word, run(u8::is_ascii_lowercase)),
            _ => match rest.get(..2).and_then(symbol) {
                Some(kind) => (kind, 2),
                None => (symbol(&rest[..1])?, 1),
            },
        };
        tokens.push(Token {
            kind,
            start: start as u32,
            end: (start + len) as u32,
        });
        start += len;
    }
    Some(())
}

fn kind(rule: Rule, bytes: &[u8]) -> Kind {
    match rule {
        Rule::number => Kind::Number,
        Rule::word => Kind::Word,
        Rule::text => Kind::Text,
        Rule::label => Kind::Label,
        Rule::comment => Kind::Comment,
        Rule::line_end => Kind::LineEnd,
        _ => symbol(bytes).unwrap_or(Kind::Stray),
    }
}

#[inline]
fn symbol(bytes: &[u8]) -> Option<Kind> {
    Some(match bytes {
        b"+" => Kind::Plus,
        b"-" => Kind::Minus,
        b"*" => Kind::Star,
        b"**" | b"^" => Kind::Power,
        b"/" => Kind::Slash,
        b"//" => Kind::DoubleSlash,
        b"%" => Kind::Percent,
        b"!" => Kind::Bang,
        b"=" => Kind::Equals,
        b"==" => Kind::Relation(Compare::Eq),
        b"<>" => Kind::Relation(Compare::Ne),
        b"<" => Kind::Relation(Compare::Lt),
        b"<=" => Kind::Relation(Compare::Le),
        b">" => Kind::Relation(Compare::Gt),
        b">=" => Kind::Relation(Compare::Ge),
        b":=" => Kind::Define,
        b"(" => Kind::Open,
        b")" => Kind::Close,
        b"{" => Kind::OpenBrace,
        b"}" => Kind::CloseBrace,
        b"[[" => Kind::OpenInline,
        b"]]" => Kind::CloseInline,
        b"#{" => Kind::HashBrace,
        b"," => Kind::Comma,
        b";" => Kind::Semicolon,
        b".." => Kind::Dots,
        b"$" => Kind::Dollar,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_agrees_with_the_grammar_on_every_short_text() {
        let alphabet: Vec<char> = "1d_é +-*/%^!=<>:(){}[]#,;.$\"\n".chars().collect();
        let (mut arena, mut taken) = (Bump::new(), 0);
        for number in 0..alphabet.len().pow(4) {
            let text: String = (0..4)
                .map(|place| alphabet[number / alphabet.len().pow(place) % alphabet.len()])
                .collect();
            arena.reset();
            let (mut quick, mut defined) = (ArenaVec::new_in(&arena), ArenaVec::new_in(&arena));
            if simple(text.as_bytes(), &mut quick).is_some() {
                by_grammar(&text, &mut defined);
                assert_eq!(quick, defined, "{text:?}");
                taken += 1;
            }
        }
        // Twenty of the characters are a token, or a space, by themselves.
        assert!(taken >= 20_usize.pow(4));
    }
}
