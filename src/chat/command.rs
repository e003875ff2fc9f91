//! Telling a command from other talk.

use crate::syntax::name_key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Roll { private: bool },
    Odds,
    Set,
    Unset,
    List,
    Prefs,
    Help,
}

pub(super) const NAMES: &[(&str, Command)] = &[
    ("/roll", Command::Roll { private: false }),
    ("/r", Command::Roll { private: false }),
    ("/sroll", Command::Roll { private: true }),
    ("/gmroll", Command::Roll { private: true }),
    ("/odds", Command::Odds),
    ("/set", Command::Set),
    ("/unset", Command::Unset),
    ("/list", Command::List),
    ("/prefs", Command::Prefs),
    ("/help", Command::Help),
];

pub(super) const HELP: &str = "\
/roll 2d6+2 (or /r) rolls for all to see; /sroll or /gmroll for you alone. Part several rolls with ;
Keep with 4d6kh3, explode with 3d6!, reroll with 2d6r1, count with 5d10>=8, compare with 1d20+5 >= 15
Words after a formula are a comment, and [[1d20+5]] inside any message is rolled in place
/odds 4d6kh3 gives the odds
/set str = 3 keeps a value, and /set sword := 1d8+str a roll; /list shows them and /unset removes one
/prefs shows and changes how rolls are read and shown; /r test checks the dice engine";

impl Command {
    /// The message's command and what follows it, or no command and the whole message.
    pub fn read(message: &str) -> (Option<Self>, &str) {
        const LONGEST: usize = 8;
        let is_space = |character: char| character.is_whitespace() || character == '\u{feff}';
        let message = message.trim_matches(is_space);
        let after_word = message
            .char_indices()
            .skip(1)
            .take(LONGEST)
            .find(|(_, character)| !character.is_alphabetic());
        let (word, rest) = message.split_at(after_word.map_or(message.len(), |(end, _)| end));
        // `/r1d20` is a roll with its space forgotten; `/r/dice` and `/roll_call` are something else.
        let is_whole = word.len() <= 4 * LONGEST
            && rest
                .chars()
                .next()
                .is_none_or(|next| is_space(next) || next.is_numeric());
        match is_whole
            .then(|| name_key(word))
            .and_then(|word| NAMES.iter().find(|(name, _)| *name == word))
        {
            Some(&(_, command)) => (Some(command), rest.trim_start_matches(is_space)),
            None => (None, message),
        }
    }
}
