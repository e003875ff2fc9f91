//! Dice commands for a chat: a speaker and a message go in, and replies come out. There is no network code here.
//!
//! ```
//! use dicevm::chat::Chat;
//! use dicevm::Vm;
//!
//! let mut chat = Chat::new().vm(Vm::seeded(7));
//! assert!(chat.handle("ada", "good evening").is_empty());
//!
//! let replies = chat.handle("ada", "/roll 2d6 + 2");
//! assert!(replies[0].text().starts_with("/me rolls 2d6 + 2 -> ["));
//! assert!(!replies[0].is_private());
//! ```

mod command;
mod fit;
mod names;
mod odds;
mod preferences;
mod rolls;

use std::collections::BTreeMap;

use command::Command;
use names::Names;
pub use preferences::Preferences;

use crate::{Bag, Compiler, Error, Limit, Limits, Style, Vm};

/// Something for the host to post.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Reply {
    private: bool,
    text: String,
}

impl Reply {
    /// Whether only the speaker should see it.
    pub fn is_private(&self) -> bool {
        self.private
    }

    /// The text, in the chat's style and within its length.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// What a chat remembers of one speaker.
#[derive(Clone, Debug, Default)]
struct Speaker {
    names: Names,
    preferences: Option<Preferences>,
}

/// The dice side of a bot: it answers messages, and keeps each speaker's names and preferences.
#[derive(Debug)]
pub struct Chat {
    vm: Vm,
    style: Style,
    preferences: Preferences,
    limits: Limits,
    bags: Vec<Bag>,
    max_length: usize,
    max_names: usize,
    max_speakers: usize,
    bare_formulas: bool,
    speakers: BTreeMap<String, Speaker>,
}

impl Default for Chat {
    fn default() -> Self {
        Self::new()
    }
}

impl Chat {
    /// The limits of a new chat. They keep any message from holding a bot for more than a few milliseconds.
    /// [`Limit::Bag`] bounds each speaker's names; the host's own bags are not held to it.
    pub const LIMITS: Limits = Limits::new()
        .with(Limit::Text, 4096)
        .with(Limit::Bag, 8192)
        .with(Limit::Depth, 32)
        .with(Limit::Instructions, 5000)
        .with(Limit::Dice, 10_000)
        .with(Limit::Draws, 20_000)
        .with(Limit::Work, 1_000_000)
        .with(Limit::Outcomes, 5000)
        .with(Limit::Exact, 8_000_000);

    /// A chat in plain text, with replies of up to 2,000 characters, seeded by the system.
    pub fn new() -> Self {
        Self {
            vm: Vm::new(),
            style: Style::Plain,
            preferences: Preferences::new(),
            limits: Self::LIMITS,
            bags: Vec::new(),
            max_length: 2000,
            max_names: 100,
            max_speakers: 10_000,
            bare_formulas: false,
            speakers: BTreeMap::new(),
        }
    }

    /// Rolls on `vm`: a seeded one for tests, or one with a cryptographic generator.
    #[must_use]
    pub fn vm(self, vm: Vm) -> Self {
        Self { vm, ..self }
    }

    /// The medium that replies are written for.
    #[must_use]
    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The preferences of a speaker who has not changed theirs with `/prefs`.
    #[must_use]
    pub fn preferences(self, preferences: Preferences) -> Self {
        Self {
            preferences,
            ..self
        }
    }

    /// The limits on each message, in place of [`LIMITS`](Self::LIMITS).
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets every speaker use the names in `bag`. Their own hide them.
    #[must_use]
    pub fn bag(mut self, bag: &Bag) -> Self {
        self.bags.push(bag.clone());
        self
    }

    /// The most characters in one reply; at least 50, which holds any number.
    #[must_use]
    pub fn max_length(self, characters: usize) -> Self {
        Self {
            max_length: characters.max(50),
            ..self
        }
    }

    /// The most names that one speaker may keep: 100 unless set.
    #[must_use]
    pub fn max_names(self, max_names: usize) -> Self {
        Self { max_names, ..self }
    }

    /// The most speakers whose names and preferences are kept: 10,000 unless set. Others can still roll.
    #[must_use]
    pub fn max_speakers(self, max_speakers: usize) -> Self {
        Self {
            max_speakers,
            ..self
        }
    }

    /// Whether a message that is no command is rolled as a formula, and its names kept, as at a prompt.
    #[must_use]
    pub fn bare_formulas(self, bare_formulas: bool) -> Self {
        Self {
            bare_formulas,
            ..self
        }
    }

    /// The commands, each with its slash.
    pub fn commands() -> impl Iterator<Item = &'static str> {
        command::NAMES.iter().map(|&(name, _)| name)
    }

    /// Answers a message. Most get no reply. Errors and warnings are private replies.
    pub fn handle(&mut self, speaker: &str, message: &str) -> Vec<Reply> {
        let (command, rest) = Command::read(message);
        let answered = match command {
            Some(Command::Roll { private })
                if rest.eq_ignore_ascii_case("test")
                    && !self
                        .names(speaker)
                        .any(|name| name.eq_ignore_ascii_case(rest)) =>
            {
                let test = crate::selftest();
                Ok(self.say(
                    private,
                    &format!(
                        "{} of {} built-in cases passed",
                        test.passed,
                        test.passed + test.failures.len()
                    ),
                ))
            }
            Some(Command::Roll { private }) => self.roll(speaker, rest, private),
            Some(Command::Odds) => self.odds(speaker, rest),
            Some(Command::Set) => self.set(speaker, rest, true),
            Some(Command::Unset) => self.unset(speaker, rest),
            Some(Command::List) => Ok(self.list(speaker)),
            Some(Command::Prefs) => self.change_preferences(speaker, rest),
            Some(Command::Help) => Ok(self.say_lines(true, command::HELP.lines())),
            None if rest.contains("[[") => return self.roll_inline(speaker, rest),
            None if self.bare_formulas && !rest.is_empty() => self.set(speaker, rest, false),
            None => Ok(Vec::new()),
        };
        answered.unwrap_or_else(|error| self.complain(rest, &error))
    }

    /// The speakers who have names or preferences.
    pub fn speakers(&self) -> impl Iterator<Item = &str> {
        self.speakers.keys().map(String::as_str)
    }

    /// The names that a speaker has set.
    pub fn names(&self, speaker: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.speakers
            .get(speaker)
            .into_iter()
            .flat_map(|speaker| speaker.names.iter())
    }

    /// A speaker's names as a bag, whose [`text`](Bag::text) the host can store.
    ///
    /// ```
    /// # use dicevm::{Bag, chat::Chat};
    /// let mut chat = Chat::new();
    /// chat.handle("ada", "/set str = 3");
    /// let stored = chat.save("ada").text().to_owned();
    ///
    /// let mut later = Chat::new();
    /// later.load("ada", &Bag::new("ada.bag", stored))?;
    /// assert!(later.handle("ada", "/r str*2")[0].text().ends_with("-> 6"));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn save(&self, speaker: &str) -> Bag {
        self.speakers.get(speaker).map_or_else(
            || Names::default().bag().clone(),
            |speaker| speaker.names.bag().clone(),
        )
    }

    /// Replaces a speaker's names with those in `bag`, read in the speaker's dialect.
    ///
    /// # Errors
    /// If the bag has an error or passes a limit on names or speakers. The speaker's names are then as they were.
    pub fn load(&mut self, speaker: &str, bag: &Bag) -> Result<(), Error> {
        let names = Names::read(bag, self.preferences_of(speaker).dialect, &self.limits)?;
        self.keep(speaker, names)
    }

    /// A speaker's preferences.
    pub fn preferences_of(&self, speaker: &str) -> Preferences {
        self.speakers
            .get(speaker)
            .and_then(|speaker| speaker.preferences)
            .unwrap_or(self.preferences)
    }

    /// Sets a speaker's preferences, as `/prefs` does.
    ///
    /// # Errors
    /// If the dialect cannot read the names that they have, or there is no room for another speaker.
    pub fn set_preferences(
        &mut self,
        speaker: &str,
        preferences: Preferences,
    ) -> Result<(), Error> {
        let names = self
            .speakers
            .get(speaker)
            .map(|speaker| speaker.names.clone())
            .unwrap_or_default();
        names.check(self.shared_compiler(preferences))?;
        self.speaker(speaker)?.preferences = Some(preferences);
        Ok(())
    }

    /// Forgets a speaker's names and preferences.
    pub fn forget(&mut self, speaker: &str) {
        self.speakers.remove(speaker);
    }

    fn speaker(&mut self, speaker: &str) -> Result<&mut Speaker, Error> {
        const LONGEST_NAME: usize = 1024;
        if !self.speakers.contains_key(speaker)
            && (self.speakers.len() >= self.max_speakers || speaker.len() > LONGEST_NAME)
        {
            return Err(names::full(
                "there is no room to keep anything for another speaker",
                "rolling still works",
            ));
        }
        Ok(self.speakers.entry(speaker.to_owned()).or_default())
    }

    /// The compiler that knows the host's bags.
    fn shared_compiler(&self, preferences: Preferences) -> Compiler {
        let mut compiler = Compiler::new()
            .dialect(preferences.dialect)
            .limits(self.limits.clone().with(Limit::Bag, u64::MAX));
        compiler.trailing_words = true;
        self.bags.iter().fold(compiler, Compiler::bag)
    }

    fn compiler(&self, speaker: &str) -> Compiler {
        let own = self
            .speakers
            .get(speaker)
            .map(|speaker| speaker.names.bag());
        own.into_iter().fold(
            self.shared_compiler(self.preferences_of(speaker)),
            Compiler::bag,
        )
    }
}
