//! The edge at which pieces of a breakdown get their look, and what users typed is made inert.

use std::fmt::Write;

use crate::dice::Color;

/// The medium that text is written for. In each, what a user typed stays text.
///
/// ```
/// use dicevm::Style;
///
/// assert_eq!(Style::Markdown.escape("*@everyone*"), "\\*@\u{200b}everyone\\*");
/// assert_eq!(Style::Plain.escape("a\nb\x1b[2J"), "a b\u{fffd}[2J");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// No markup.
    #[default]
    Plain,
    /// A terminal's colours.
    Ansi,
    /// Discord's Markdown.
    Markdown,
    /// IRC's formatting codes.
    Irc,
}

/// What a piece of a breakdown is, as far as its look goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Normal,
    Total,
    Dropped,
    Faint,
    Colored(Color),
}

/// The number that IRC gives each [`Color`].
const IRC_COLORS: [u8; 8] = [1, 4, 3, 8, 12, 6, 10, 0];

impl Style {
    /// Every style.
    pub const ALL: &'static [Self] = &[Self::Plain, Self::Ansi, Self::Markdown, Self::Irc];

    /// The style's name, as the command takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Ansi => "ansi",
            Self::Markdown => "markdown",
            Self::Irc => "irc",
        }
    }

    /// Makes `text` one line that does nothing in this medium: no codes, no markup, no mentions.
    pub fn escape(self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        escaped(self, text, &mut out);
        out
    }

    /// Writes `text`, which is escaped already, with a look.
    pub(super) fn paint(self, look: Look, text: &str, out: &mut String) {
        let _ = match (self, look) {
            (Self::Plain, _)
            | (_, Look::Normal)
            | (Self::Markdown, Look::Faint | Look::Colored(_)) => out.write_str(text),
            (Self::Ansi, Look::Total) => write!(out, "\x1b[1m{text}\x1b[0m"),
            (Self::Ansi, Look::Dropped | Look::Faint) => write!(out, "\x1b[2m{text}\x1b[0m"),
            (Self::Ansi, Look::Colored(color)) => {
                write!(out, "\x1b[3{}m{text}\x1b[0m", color as u8)
            }
            (Self::Markdown, _) if text.trim().is_empty() => out.write_str(text),
            (Self::Markdown, Look::Total) => write!(out, "**{text}**"),
            (Self::Markdown, Look::Dropped) => write!(out, "~~{text}~~"),
            (Self::Irc, Look::Total) => write!(out, "\x02{text}\x02"),
            // The pair of bold codes ends the colour's number, which a comma in the text would
            // otherwise extend.
            (Self::Irc, Look::Dropped | Look::Faint) => write!(out, "\x0314\x02\x02{text}\x0f"),
            (Self::Irc, Look::Colored(color)) => {
                let code = IRC_COLORS[color as usize];
                write!(out, "\x03{code:02}\x02\x02{text}\x0f")
            }
        };
    }
}

/// Isolates each stretch of right-to-left text in a line whose parts are escaped already.
///
/// By Unicode's bidirectional algorithm (UAX #9), such text would otherwise draw the numbers and
/// signs after it into its own order, and the line would seem to end in another total. A line with
/// none is returned as it is, and a line that has been isolated before is isolated afresh.
pub(crate) fn isolated(line: String) -> String {
    const FIRST_STRONG_ISOLATE: char = '\u{2068}';
    const POP_ISOLATE: char = '\u{2069}';
    if !line.contains(|character| is_right_to_left(character) || character == FIRST_STRONG_ISOLATE)
    {
        return line;
    }
    let line = line.replace([FIRST_STRONG_ISOLATE, POP_ISOLATE], "");
    let mut out = String::with_capacity(line.len() + 8);
    let mut rest = line.as_str();
    while let Some(start) = rest.find(is_right_to_left) {
        let (before, from_start) = rest.split_at(start);
        let end = from_start
            .find(|character| !is_right_to_left(character) && !goes_within_a_sentence(character));
        let stretch =
            from_start[..end.unwrap_or(from_start.len())].trim_end_matches(goes_within_a_sentence);
        let _ = write!(out, "{before}{FIRST_STRONG_ISOLATE}{stretch}{POP_ISOLATE}");
        rest = &from_start[stretch.len()..];
    }
    out + rest
}

/// The right-to-left mark, and the blocks that Unicode keeps for right-to-left scripts
/// (`DerivedBidiClass.txt`).
fn is_right_to_left(character: char) -> bool {
    matches!(
        character,
        '\u{200f}'
            | '\u{590}'..='\u{8ff}'
            | '\u{fb1d}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefe}'
            | '\u{10800}'..='\u{10fff}'
            | '\u{1e800}'..='\u{1efff}'
    )
}

/// Whether a character may stand between two words without ending their stretch. No operator or
/// bracket does, so the terms of a formula keep their order.
fn goes_within_a_sentence(character: char) -> bool {
    let is_mark_or_joiner = matches!(character, '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200d}');
    is_mark_or_joiner || character.is_ascii_digit() || " ,.?'".contains(character)
}

pub(super) fn escaped(style: Style, text: &str, out: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek();
        match character {
            '\r' if next == Some(&'\n') => {}
            '\n' | '\r' | '\t' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                out.push(' ')
            }
            // These would turn the text after them, a total included, round.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => out.push('\u{fffd}'),
            _ if character.is_control() => out.push('\u{fffd}'),
            _ if style != Style::Markdown => out.push(character),
            // A backslash does not stop a mention; a zero-width space does.
            '@' => out.push_str("@\u{200b}"),
            '\\' | '*' | '_' | '~' | '`' | '|' | '<' => out.extend(['\\', character]),
            // A link, an address and an emoji.
            '(' if out.ends_with(']') => out.push_str("\\("),
            ':' if !matches!(next, None | Some(' ' | '=')) => out.push_str("\\:"),
            '#' | '>' | '-' | '+' if out.bytes().all(|byte| byte == b' ') => {
                out.extend(['\\', character])
            }
            _ => out.push(character),
        }
    }
}
