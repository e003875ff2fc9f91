//! The values of numbers and quoted texts.

use bumpalo::Bump;
use bumpalo::collections::String as ArenaString;

use super::fold::fold;
use crate::arith::Scalar;
use crate::error::{Error, Fault, Span};

/// The value of a number token, whose sign is a token of its own.
pub(super) fn number(text: &str, negative: bool) -> Result<Scalar, Fault> {
    if let Ok(whole) = text.parse::<i64>() {
        return Ok(Scalar::int(if negative { -whole } else { whole }));
    }
    let (whole, places) = text.split_once('.').unwrap_or((text, ""));
    let places = places.trim_end_matches('0');
    let append = |sum: i128, digit: u8| sum.checked_mul(10)?.checked_add(i128::from(digit - b'0'));
    let numerator = whole.bytes().chain(places.bytes()).try_fold(0, append);
    let denominator = 10_i128.checked_pow(places.len() as u32);
    let (numerator, denominator) = numerator.zip(denominator).ok_or(Fault::Overflow)?;
    Scalar::ratio(if negative { -numerator } else { numerator }, denominator)
}

/// The text between the quotes of `typed`, which stands at `span`.
pub(super) fn text<'a>(arena: &'a Bump, typed: &str, span: Span) -> Result<&'a str, Error> {
    let mut text = ArenaString::new_in(arena);
    let mut characters = typed.chars().skip(1);
    while let Some(character) = characters.next() {
        match fold(character) {
            '"' => return Ok(text.into_bump_str()),
            '\\' => match characters.next() {
                Some(escaped) if matches!(fold(escaped), '"' | '\\') => text.push(escaped),
                _ => {
                    let hint = r#"only \" and \\ are escapes"#;
                    return Err(Error::syntax(span, "unknown escape in this text", hint));
                }
            },
            _ => text.push(character),
        }
    }
    let hint = "end it with a \" on the same line";
    Err(Error::syntax(span, "this text is never closed", hint))
}
