//! Making replies that fit the host's length and do nothing but show.

use super::{Chat, Reply};
use crate::{Error, Format, Style, Warning};

/// The first `most` characters of `text`, with a mark if there were more.
pub(super) fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Ever shorter ways to show a roll, all of which keep its totals.
pub(super) fn formats(full: Format) -> impl Iterator<Item = Format> {
    let steps = [
        (40, usize::MAX),
        (20, 400),
        (10, 200),
        (5, 100),
        (2, 60),
        (0, 60),
    ];
    let with_dice = steps
        .into_iter()
        .map(move |(dice, typed)| full.most_dice(dice).most_typed(typed));
    with_dice.chain([60, 20, 8].map(|typed| full.breakdown(false).most_typed(typed)))
}

impl Chat {
    /// A host may post plain text where mentions work, so they are broken in every style.
    fn without_mentions(&self, text: String) -> String {
        if self.style == Style::Markdown {
            text
        } else {
            text.replace('@', "@\u{200b}")
        }
    }

    pub(super) fn fitting(&self, private: bool, text: String) -> Option<Vec<Reply>> {
        let text = self.without_mentions(text);
        (text.chars().count() <= self.max_length).then(|| vec![Reply { private, text }])
    }

    /// As few replies as hold `parts`, which are escaped and unstyled. Only a part too long for a reply is cut.
    pub(super) fn packed(
        &self,
        private: bool,
        parts: impl Iterator<Item = String>,
        separator: &str,
    ) -> Vec<Reply> {
        let (mut replies, mut room) = (Vec::<Reply>::new(), 0);
        for part in parts.map(|part| self.without_mentions(part)) {
            let mut text = if part.chars().count() > self.max_length {
                shortened(&part, self.max_length - 2)
            } else {
                part
            };
            let len = text.chars().count();
            match replies.last_mut().filter(|_| separator.len() + len <= room) {
                Some(last) => {
                    last.text.extend([separator, &text]);
                    room -= separator.len() + len;
                }
                None => {
                    // A reply that began with a slash would be a command to some clients.
                    if text.starts_with('/') && !text.starts_with("/me rolls") && !private {
                        text = format!("\u{200b}{}", shortened(&text, self.max_length - 2));
                    }
                    room = self.max_length - text.chars().count();
                    replies.push(Reply { private, text });
                }
            }
        }
        replies
    }

    pub(super) fn say(&self, private: bool, text: &str) -> Vec<Reply> {
        self.say_lines(private, [text].into_iter())
    }

    /// On IRC a line break would end the message, so lines are joined there.
    pub(super) fn say_lines<'a>(
        &self,
        private: bool,
        lines: impl Iterator<Item = &'a str>,
    ) -> Vec<Reply> {
        self.packed(
            private,
            lines.map(|line| self.style.escape(line)),
            if self.style == Style::Irc {
                " | "
            } else {
                "\n"
            },
        )
    }

    /// The reply for an error in `formula`.
    pub(super) fn complain(&self, formula: &str, error: &Error) -> Vec<Reply> {
        let typed = formula
            .get(error.span())
            .filter(|_| error.location().is_none())
            .unwrap_or("");
        let message = shortened(&error.to_string(), 200);
        let place = match formula.get(..error.span().start) {
            Some(before)
                if typed.is_empty() && !before.is_empty() && error.location().is_none() =>
            {
                format!(
                    " after `{}`",
                    before
                        .char_indices()
                        .rev()
                        .nth(20)
                        .map_or(before, |(start, _)| &before[start..])
                )
            }
            _ if typed.is_empty() || message.contains(&format!("`{typed}`")) => String::new(),
            _ => format!(" at `{}`", shortened(typed, 30)),
        };
        // A speaker cannot raise a limit, so that hint is left out.
        let hint = error
            .hint()
            .filter(|_| error.limit().is_none())
            .map_or_else(String::new, |hint| format!("; {hint}"));
        self.say(true, &format!("error{place}: {message}{hint}"))
    }

    pub(super) fn warn<'a>(&self, mut warnings: impl Iterator<Item = &'a Warning>) -> Vec<Reply> {
        let hint = |warning: &Warning| {
            warning
                .hint()
                .map_or_else(String::new, |hint| format!("; {hint}"))
        };
        warnings.next().map_or_else(Vec::new, |warning| {
            self.say(true, &format!("warning: {warning}{}", hint(warning)))
        })
    }
}
