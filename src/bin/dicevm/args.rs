//! The command line: its subcommands, and the options that all of them take.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, CommandFactory, Parser};
use dicevm::{Dialect, Limit, Limits};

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
#[command(name = "dicevm", version, after_help = EXAMPLES, override_usage = "dicevm [OPTIONS] <COMMAND>\n       dicevm [OPTIONS] <FORMULA>")]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Roll a formula and show its dice
    Roll(crate::roll::Args),
    /// Show the odds of one or more formulas
    Stats(crate::stats::Args),
    /// Show a formula in plain words, with its range and bytecode
    Explain(crate::explain::Args),
    /// Answer /roll and other chat commands on standard input; a prompt on a terminal
    Chat(crate::chat::Args),
    /// Repeat the rolls that `roll --json` recorded, and say if one was altered
    Verify(crate::verify::Args),
    /// Run the built-in cases
    Selftest,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Seed the dice, to get the same rolls again
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Read formulas as another roller does
    #[arg(long, global = true, env = "DICEVM_DIALECT", default_value = "default", ignore_case = true, value_parser = dialects())]
    pub dialect: Dialect,
    /// Give a name a whole number; in `stats`, a range such as 10..20 sweeps it
    #[arg(long = "let", global = true, value_name = "NAME=N", value_parser = binding)]
    pub lets: Vec<Binding>,
    /// Use the names in a file; later bags hide earlier ones
    #[arg(long = "bag", global = true, value_name = "FILE")]
    pub bags: Vec<PathBuf>,
    /// Read the program from a file
    #[arg(long, global = true, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Write one JSON object to a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Change a limit: text, bag, depth, instructions, dice, sides, faces, draws, scratch, work, outcomes or exact
    #[arg(long = "limit", global = true, value_name = "NAME=N", value_parser = limit)]
    limits: Vec<(Limit, u64)>,
    /// When to use colour; `auto` heeds NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

impl Options {
    pub fn limits(&self, defaults: Limits) -> Limits {
        self.limits
            .iter()
            .fold(defaults, |limits, &(limit, value)| {
                limits.with(limit, value)
            })
    }

    /// The seed that was given, or a new one small enough for every JSON reader to keep whole.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| dicevm::system_seed() >> 11)
    }
}

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    pub values: RangeInclusive<i64>,
    /// Whether it was written as a range.
    pub sweeps: bool,
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    // The empty name is what a variable that is set to nothing gives.
    let names = Dialect::ALL
        .iter()
        .map(|dialect| clap::builder::PossibleValue::new(dialect.name()));
    PossibleValuesParser::new(names.chain([clap::builder::PossibleValue::new("").hide(true)]))
        .map(|name| name.parse().unwrap_or_default())
}

fn binding(text: &str) -> Result<Binding, String> {
    let (name, value) = text.split_once('=').ok_or("write it as in str=3")?;
    let whole = |number: &str| {
        number
            .trim()
            .replace('−', "-")
            .parse::<i64>()
            .map_err(|_| format!("`{number}` is not a whole number of 64 bits"))
    };
    let range = value.split_once("..");
    let values =
        whole(range.map_or(value, |range| range.0))?..=whole(range.map_or(value, |range| range.1))?;
    if values.is_empty() {
        return Err("write the low end of the range first".to_owned());
    }
    Ok(Binding {
        name: name.trim().to_owned(),
        values,
        sweeps: range.is_some(),
    })
}

fn limit(text: &str) -> Result<(Limit, u64), String> {
    let names = || {
        Limit::ALL
            .iter()
            .map(|limit| limit.name())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (name, value) = text.split_once('=').ok_or("write it as in dice=200000")?;
    let limit = Limit::ALL
        .iter()
        .find(|limit| limit.name().eq_ignore_ascii_case(name))
        .ok_or_else(|| format!("the limits are {}", names()))?;
    Ok((*limit, whole_number(value)?))
}

/// A whole number as people write a large one: `1000`, `1_000`, `1e9`, `2.5e6`.
fn whole_number(text: &str) -> Result<u64, String> {
    let digits = text.replace('_', "").to_lowercase();
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let places = places.trim_end_matches('0');
    let scale = exponent
        .parse::<u32>()
        .ok()
        .and_then(|exponent| 10_u64.checked_pow(exponent.checked_sub(places.len() as u32)?));
    let number = format!("{whole}{places}")
        .parse::<u64>()
        .ok()
        .zip(scale)
        .and_then(|(digits, scale)| digits.checked_mul(scale));
    number.ok_or_else(|| "write a whole number such as 1000, 1_000 or 1e9".to_owned())
}

pub fn count(text: &str) -> Result<u64, String> {
    Some(whole_number(text)?)
        .filter(|&count| count > 0)
        .ok_or_else(|| "it must be at least 1".to_owned())
}

/// Reads the command line, in which a formula may start with `-` and `roll` may be left out.
pub fn parse() -> Cli {
    let command = Cli::command();
    let takes_value = |flag: &str| {
        let mut options = command.get_arguments().chain(
            command
                .get_subcommands()
                .flat_map(clap::Command::get_arguments),
        );
        let is_named = |option: &clap::Arg| match flag.strip_prefix("--") {
            Some(long) => option.get_long() == Some(long),
            None => option
                .get_short()
                .is_some_and(|short| flag.ends_with(short)),
        };
        options.any(|option| is_named(option) && option.get_action().takes_values())
    };
    let mut given = std::env::args_os();
    let (mut flags, mut words) = (Vec::<OsString>::new(), Vec::<OsString>::new());
    let program = given.next().unwrap_or_default();
    let mut subcommand = None;
    while let Some(argument) = given.next() {
        match argument.to_str() {
            Some("--") => words.extend(&mut given),
            Some(flag) if is_flag(flag) => {
                let value = takes_value(flag).then(|| given.next()).flatten();
                flags.extend([argument].into_iter().chain(value));
            }
            Some(name)
                if subcommand.is_none()
                    && words.is_empty()
                    && (name == "help" || command.find_subcommand(name).is_some()) =>
            {
                subcommand = Some(argument)
            }
            _ => words.push(argument),
        }
    }
    let has_formula = !words.is_empty()
        || flags
            .iter()
            .any(|flag| flag.to_string_lossy().starts_with("--file"));
    let subcommand = subcommand.or_else(|| has_formula.then(|| "roll".into()));
    let separator = (!words.is_empty() && subcommand.as_ref().is_none_or(|name| name != "help"))
        .then(|| "--".into());
    Cli::parse_from(
        [program]
            .into_iter()
            .chain(subcommand)
            .chain(flags)
            .chain(separator)
            .chain(words),
    )
}

/// Whether an argument is a flag such as `-q`, `-qn6` or `--json`, and not a formula such as `-1d6` or `-str`.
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
