//! What a chat remembers of each speaker, and the limits on it.

use std::collections::BTreeMap;

use super::names::KeptNames;
use super::preferences::Preferences;
use crate::error::{Error, ErrorKind, Span};
use crate::{Bag, Compiler, Limit, Limits};

/// Nothing is kept for a speaker whose name has more bytes.
const LONGEST_SPEAKER: usize = 1024;

#[derive(Clone, Debug, Default)]
struct Speaker {
    names: KeptNames,
    preferences: Option<Preferences>,
}

#[derive(Debug)]
pub(super) struct Speakers {
    known: BTreeMap<String, Speaker>,
    /// What a speaker who is not known has.
    stranger: Speaker,
    pub default_preferences: Preferences,
    pub limits: Limits,
    /// The host's bags, which all speakers see.
    pub bags: Vec<Bag>,
    pub max_names: usize,
    pub max_speakers: usize,
}

fn no_room(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Limit, Span::default(), message, hint)
}

impl Speakers {
    pub fn new(limits: Limits) -> Self {
        Self {
            known: BTreeMap::new(),
            stranger: Speaker::default(),
            default_preferences: Preferences::new(),
            limits,
            bags: Vec::new(),
            max_names: 100,
            max_speakers: 10_000,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.known.keys().map(String::as_str)
    }

    pub fn forget(&mut self, speaker: &str) {
        self.known.remove(speaker);
    }

    fn get(&self, speaker: &str) -> &Speaker {
        self.known.get(speaker).unwrap_or(&self.stranger)
    }

    fn get_or_add(&mut self, speaker: &str) -> Result<&mut Speaker, Error> {
        let has_room = self.known.len() < self.max_speakers && speaker.len() <= LONGEST_SPEAKER;
        if !has_room && !self.known.contains_key(speaker) {
            let message = "there is no room to keep anything for another speaker";
            return Err(no_room(message, "rolling still works"));
        }
        Ok(self.known.entry(speaker.to_owned()).or_default())
    }

    pub fn names(&self, speaker: &str) -> &KeptNames {
        &self.get(speaker).names
    }

    pub fn set_names(&mut self, speaker: &str, names: KeptNames) -> Result<(), Error> {
        const HINT: &str = "make room with /unset";
        if names.kept().len() > self.max_names {
            return Err(no_room(
                format!("you can keep at most {} names", self.max_names),
                HINT,
            ));
        }
        let most_bytes = self.limits.get(Limit::Bag);
        if names.bag().text().len() as u64 > most_bytes {
            return Err(no_room(
                format!("your names can take at most {most_bytes} bytes"),
                HINT,
            ));
        }
        names.check(self.shared_compiler(self.preferences(speaker)))?;
        self.get_or_add(speaker)?.names = names;
        Ok(())
    }

    pub fn preferences(&self, speaker: &str) -> Preferences {
        self.get(speaker)
            .preferences
            .unwrap_or(self.default_preferences)
    }

    pub fn set_preferences(
        &mut self,
        speaker: &str,
        preferences: Preferences,
    ) -> Result<(), Error> {
        self.names(speaker)
            .check(self.shared_compiler(preferences))?;
        self.get_or_add(speaker)?.preferences = Some(preferences);
        Ok(())
    }

    /// The compiler that knows the host's bags.
    fn shared_compiler(&self, preferences: Preferences) -> Compiler {
        let limits = self.limits.clone().with(Limit::Bag, u64::MAX);
        let mut compiler = Compiler::new().dialect(preferences.dialect).limits(limits);
        compiler.trailing_words = true;
        self.bags.iter().fold(compiler, Compiler::bag)
    }

    /// The compiler that also knows the speaker's names.
    pub fn compiler(&self, speaker: &str) -> Compiler {
        let shared = self.shared_compiler(self.preferences(speaker));
        shared.bag(self.names(speaker).bag())
    }
}
