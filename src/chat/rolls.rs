//! `/roll`, and `[[…]]` inside a message.

use std::ops::Range;

use super::fit::{formats, shortened};
use super::{Chat, Reply};
use crate::{Error, Format, Limit, Roll};

/// The most rolls in place in one message. They share its limits.
const MOST_INLINE: usize = 20;

fn lines(format: &Format, roll: &Roll) -> String {
    format.lines(roll).collect::<Vec<_>>().join("; ")
}

impl Chat {
    pub(super) fn roll(
        &mut self,
        speaker: &str,
        formula: &str,
        private: bool,
    ) -> Result<Vec<Reply>, Error> {
        let roll = self
            .compiler(speaker)
            .compile(formula)?
            .roll(&mut self.vm)?;
        Ok(self.show(
            speaker,
            &format!("{} rolls ", self.subject(speaker)),
            &roll,
            private,
        ))
    }

    fn subject(&self, speaker: &str) -> String {
        if self.preferences_of(speaker).me {
            return "/me".to_owned();
        }
        // A name at the start of a reply must not be read as a command.
        let guard = if speaker.starts_with(char::is_alphanumeric) {
            ""
        } else {
            "\u{200b}"
        };
        format!(
            "{guard}{}",
            self.style
                .escape(&shortened(speaker, (self.max_length / 8).min(64)))
        )
    }

    pub(super) fn show(&self, speaker: &str, lead: &str, roll: &Roll, private: bool) -> Vec<Reply> {
        let mut replies = self.fit(
            speaker,
            lead,
            std::slice::from_ref(roll),
            private,
            |format| lines(format, roll),
        );
        replies.extend(self.warn(roll.warnings()));
        replies
    }

    /// The longest form that fits one reply, or else the totals alone in as many as they need.
    fn fit(
        &self,
        speaker: &str,
        lead: &str,
        rolls: &[Roll],
        private: bool,
        write: impl Fn(&Format) -> String,
    ) -> Vec<Reply> {
        let full = self.format(speaker);
        let results = || rolls.iter().flat_map(Roll::results);
        // Each result takes at least `1 -> 1; `.
        let mut formats = formats(full).filter(|_| 8 * results().count() <= self.max_length);
        formats
            .find_map(|format| self.fitting(private, format!("{lead}{}", write(&format))))
            .unwrap_or_else(|| {
                let mut totals: Vec<String> = results()
                    .map(|result| full.color(false).most_typed(24).value(result))
                    .collect();
                match totals
                    .first_mut()
                    .filter(|first| lead.chars().count() + first.chars().count() <= self.max_length)
                {
                    Some(first) => first.insert_str(0, lead),
                    None => totals.insert(0, lead.trim_end().to_owned()),
                }
                self.packed(
                    private,
                    totals.into_iter().filter(|total| !total.is_empty()),
                    "; ",
                )
            })
    }

    pub(super) fn roll_inline(&mut self, speaker: &str, message: &str) -> Vec<Reply> {
        let places: Vec<Range<usize>> = inline_rolls(message).take(MOST_INLINE + 1).collect();
        if places.len() > MOST_INLINE {
            return self.say(
                true,
                &format!("error: a message may have at most {MOST_INLINE} rolls in it"),
            );
        }
        let mut compiler = self.compiler(speaker);
        for limit in [Limit::Text, Limit::Instructions, Limit::Draws, Limit::Work] {
            compiler.limits = compiler
                .limits
                .clone()
                .with(limit, self.limits.get(limit) / places.len().max(1) as u64);
        }
        let mut rolls = Vec::new();
        for formula in places.iter().map(|place| &message[place.clone()]) {
            match compiler
                .compile(formula)
                .and_then(|program| program.roll(&mut self.vm))
            {
                Ok(roll) => rolls.push(roll),
                Err(error) => return self.complain(formula, &error),
            }
        }
        let Some(last) = places.last() else {
            return Vec::new();
        };
        let lead = format!(
            "{} {}",
            self.subject(speaker),
            if self.preferences_of(speaker).me {
                "rolls: "
            } else {
                "says: "
            }
        );
        let mut replies = self.fit(speaker, &lead, &rolls, false, |format| {
            let talk = |range: Range<usize>| {
                self.style.escape(&shortened(
                    &message[range],
                    format.typed_length().min(self.max_length),
                ))
            };
            let starts = std::iter::once(0).chain(places.iter().map(|place| place.end + 2));
            let parts = starts
                .zip(&places)
                .zip(&rolls)
                .map(|((start, place), roll)| {
                    format!("{}({})", talk(start..place.start - 2), lines(format, roll))
                });
            parts.chain([talk(last.end + 2..message.len())]).collect()
        });
        replies.extend(self.warn(rolls.iter().flat_map(Roll::warnings)));
        replies
    }
}

/// What stands between each `[[` and its `]]`. Labels and inner `[[…]]` nest.
fn inline_rolls(message: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let (start, mut depth) = (from + message[from..].find("[[")? + 2, 0_usize);
        let closes = |pair: &[u8]| {
            let is_end = depth == 0 && pair == b"]]";
            depth = if pair[0] == b'[' {
                depth + 1
            } else {
                depth.saturating_sub(usize::from(pair[0] == b']'))
            };
            is_end
        };
        let end = start + message.as_bytes()[start..].windows(2).position(closes)?;
        from = end + 2;
        Some(start..end)
    })
}
