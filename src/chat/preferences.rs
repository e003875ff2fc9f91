//! How one speaker's rolls are read and shown, and `/prefs`.

use super::{Chat, Reply};
use crate::error::{Error, Span};
use crate::{Dialect, Format};

/// How a speaker's rolls are read and shown. Speakers change their own with `/prefs`.
///
/// ```
/// use dicevm::chat::{Chat, Preferences};
///
/// let mut quiet = Preferences::new();
/// (quiet.breakdown, quiet.me) = (false, false);
/// assert_eq!(Chat::new().preferences(quiet).handle("ada", "/r 2d1")[0].text(), "ada rolls 2d1 -> 2");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preferences {
    /// Whether the dice are shown between the formula and its value.
    pub breakdown: bool,
    /// Whether the style's colours and emphasis are used.
    pub color: bool,
    /// Whether a roll starts with `/me rolls`, and not with the speaker's name.
    pub me: bool,
    /// The dialect of the speaker's formulas and names.
    pub dialect: Dialect,
}

impl Preferences {
    /// Everything on, in the default dialect.
    pub const fn new() -> Self {
        Self {
            breakdown: true,
            color: true,
            me: true,
            dialect: Dialect::Default,
        }
    }
}

impl Default for Preferences {
    fn default() -> Self {
        Self::new()
    }
}

impl Chat {
    pub(super) fn format(&self, speaker: &str) -> Format {
        let preferences = self.preferences_of(speaker);
        Format::new()
            .style(self.style)
            .color(preferences.color)
            .breakdown(preferences.breakdown)
    }

    pub(super) fn change_preferences(
        &mut self,
        speaker: &str,
        words: &str,
    ) -> Result<Vec<Reply>, Error> {
        let mut preferences = self.preferences_of(speaker);
        let unknown = || {
            let hint =
                "write breakdown, color or me and then on or off, or dialect and then its name";
            Error::invalid(Span::default(), "that is not a preference", hint)
        };
        let lower: Vec<String> = words
            .split_whitespace()
            .take(3)
            .map(str::to_lowercase)
            .collect();
        match lower.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => {}
            ["dialect", name] => preferences.dialect = name.parse().map_err(Error::unplaced)?,
            [name, state @ ("on" | "off")] => {
                *match name {
                    "breakdown" => &mut preferences.breakdown,
                    "color" | "colour" => &mut preferences.color,
                    "me" | "/me" => &mut preferences.me,
                    _ => return Err(unknown()),
                } = state == "on";
            }
            _ => return Err(unknown()),
        }
        if preferences != self.preferences_of(speaker) {
            self.set_preferences(speaker, preferences)?;
        }
        let [breakdown, color, me] = [preferences.breakdown, preferences.color, preferences.me]
            .map(|on| if on { "on" } else { "off" });
        Ok(self.say(
            true,
            &format!(
                "breakdown {breakdown}, color {color}, me {me}, dialect {}",
                preferences.dialect
            ),
        ))
    }
}
