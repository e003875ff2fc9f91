//! The subcommands, and reading the command line.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser};
use dicevm::Style;

use crate::args::Options;

const EXAMPLES: &str = "\
Examples:
  dicevm 2d6+2                                roll, and show each die
  dicevm roll 4d6kh3 -n 6 -q                  six ability scores
  dicevm stats 4d6kh3                         the odds, as a histogram
  dicevm stats 2d6 1d12 3d4                   side by side
  dicevm stats '1d20+5>=ac' --let ac=10..20   a row for each value
  dicevm explain '6d10>=8!'                   what a formula means
  dicevm chat                                 a prompt

Put a formula in quotes if it has any of ! < > * ( ) { } ; # or a space.";

/// Rolls dice formulas and finds their odds.
#[derive(Parser)]
#[command(name = "dicevm", version, after_help = EXAMPLES)]
#[command(override_usage = "dicevm [OPTIONS] <COMMAND>\n       dicevm [OPTIONS] <FORMULA>")]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Subcommand,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Roll a formula and show its dice
    Roll(crate::roll::RollArgs),
    /// Show the odds of one or more formulas
    Stats(crate::stats::StatsArgs),
    /// Show a formula in plain words, with its range and bytecode
    Explain(crate::explain::ExplainArgs),
    /// Answer /roll and other chat commands on standard input; a prompt on a terminal
    Chat(crate::chat::Args),
    /// Repeat the rolls that `roll --json` recorded, and say if one was altered
    Verify(crate::verify::VerifyArgs),
    /// Run the built-in cases
    Selftest,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The command line, sorted. A formula may start with `-`, and `roll` may be left out.
#[derive(Default)]
struct Arguments {
    subcommand: Option<OsString>,
    /// The flags, each followed by its value if it takes one.
    flags: Vec<OsString>,
    words: Vec<OsString>,
}

impl Arguments {
    fn sort(command: &clap::Command, mut given: impl Iterator<Item = OsString>) -> Self {
        let is_subcommand = |name| name == "help" || command.find_subcommand(name).is_some();
        let mut sorted = Self::default();
        while let Some(argument) = given.next() {
            let is_first_word = sorted.subcommand.is_none() && sorted.words.is_empty();
            let text = argument.to_string_lossy().into_owned();
            if text == "--" {
                sorted.words.extend(&mut given);
            } else if is_flag(&text) {
                sorted.flags.push(argument);
                if takes_value(command, &text) {
                    sorted.flags.extend(given.next());
                }
            } else if is_first_word && is_subcommand(text) {
                sorted.subcommand = Some(argument);
            } else {
                sorted.words.push(argument);
            }
        }
        sorted
    }

    /// In the order that clap reads.
    fn into_list(self) -> Vec<OsString> {
        let is_file = |flag: &OsString| flag.to_string_lossy().starts_with("--file");
        let has_formula = !self.words.is_empty() || self.flags.iter().any(is_file);
        let is_help = self.subcommand.as_ref().is_some_and(|name| name == "help");
        let mut list = vec!["dicevm".into()];
        list.extend(self.subcommand.or(has_formula.then(|| "roll".into())));
        list.extend(self.flags);
        if !self.words.is_empty() && !is_help {
            list.push("--".into());
        }
        list.extend(self.words);
        list
    }

    /// With no subcommand, the one that the first or last word resembles, or that a flag is for.
    fn meant_subcommand(&self, command: &clap::Command) -> Option<String> {
        if self.subcommand.is_some() {
            return None;
        }
        let text = self
            .words
            .join(" ".as_ref())
            .to_string_lossy()
            .to_lowercase();
        let mut words = text.split_whitespace();
        let first = words.next().unwrap_or("");
        let last = words.next_back().unwrap_or("");
        let names = || (command.get_subcommands().map(clap::Command::get_name)).chain(["help"]);
        let has_flag = |subcommand: &&clap::Command| {
            let mut flags = self.flags.iter().map(|flag| flag.to_string_lossy());
            flags.any(|flag| {
                subcommand
                    .get_arguments()
                    .any(|option| is_named(option, &flag))
            })
        };
        let by_flag = || {
            command
                .get_subcommands()
                .find(has_flag)
                .map(clap::Command::get_name)
        };
        let meant = (names().find(|name| resembles(first, name)))
            .or_else(|| names().find(|&name| name == last))
            .or_else(|| by_flag().filter(|&name| name != "roll"));
        meant.map(str::to_owned)
    }
}

fn resembles(word: &str, subcommand: &str) -> bool {
    const WORDS_FOR_STATS: [&str; 7] = [
        "odds",
        "chance",
        "probability",
        "distribution",
        "simulate",
        "statistics",
        "analyze",
    ];
    let most_slips = if subcommand.len() > 5 { 2 } else { 1 };
    let is_start_of = |whole: &str| word.len() >= 3 && whole.starts_with(word);
    is_start_of(subcommand)
        || subcommand == "stats" && WORDS_FOR_STATS.into_iter().any(is_start_of)
        || word.len() < 16 && strsim::osa_distance(word, subcommand) <= most_slips
}

/// Reads the command line, or exits with a usage error or the help.
pub fn parse() -> Cli {
    let command = Cli::command();
    let arguments = Arguments::sort(&command, std::env::args_os().skip(1));
    let meant_subcommand = arguments.meant_subcommand(&command);
    match Cli::try_parse_from(arguments.into_list()) {
        Ok(mut cli) => {
            cli.options.meant_subcommand = meant_subcommand;
            cli
        }
        Err(mut error) => {
            make_harmless(&mut error);
            if let Some(meant) = meant_subcommand {
                let tip = format!("if you meant the subcommand, start with: dicevm {meant}");
                let tips = ContextValue::StyledStrs(vec![tip.into()]);
                error.insert(ContextKind::Suggested, tips);
            }
            error.exit()
        }
    }
}

/// Escapes the arguments that an error quotes, which clap would pass to a terminal as they are.
fn make_harmless(error: &mut clap::Error) {
    let harmful = |(kind, value): (ContextKind, &ContextValue)| match value {
        ContextValue::String(text) => {
            let escaped = Style::Plain.escape(text);
            (escaped != *text).then_some((kind, escaped))
        }
        _ => None,
    };
    let replacements: Vec<_> = error.context().filter_map(harmful).collect();
    for (kind, escaped) in replacements {
        error.insert(kind, ContextValue::String(escaped));
        // A tip quotes the argument again, mixed with clap's own colours.
        error.remove(ContextKind::Suggested);
    }
}

fn is_named(option: &clap::Arg, flag: &str) -> bool {
    match flag.strip_prefix("--") {
        Some(long) => option.get_long() == Some(long),
        None => {
            flag.starts_with('-') && option.get_short().is_some_and(|last| flag.ends_with(last))
        }
    }
}

fn takes_value(command: &clap::Command, flag: &str) -> bool {
    let of_subcommands = command
        .get_subcommands()
        .flat_map(clap::Command::get_arguments);
    (command.get_arguments().chain(of_subcommands))
        .any(|option| is_named(option, flag) && option.get_action().takes_values())
}

/// Whether an argument is a flag such as `-q`, `-qn6` or `--json`, and not a formula such
/// as `-1d6` or `-str`.
fn is_flag(argument: &str) -> bool {
    match argument.as_bytes() {
        [b'-', b'-', first, second, ..] => {
            first.is_ascii_alphabetic() && second.is_ascii_alphabetic()
        }
        [b'-', letter] | [b'-', b'q', letter @ b'n'] => letter.is_ascii_alphabetic(),
        [b'-', b'n', value @ ..] | [b'-', b'q', b'n', value @ ..] => value
            .first()
            .is_some_and(|first| first.is_ascii_digit() || *first == b'='),
        _ => false,
    }
}
