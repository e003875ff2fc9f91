//! `dicevm roll`.

use std::ffi::OsString;
use std::io::Write;

use dicevm::{Bag, Face, Format, Limits, Outcome, Roll, Script, Style, Vm};
use serde::Serialize;

use crate::args::{self, Options};
use crate::failure::{Failure, Notice, write_json};
use crate::{input, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dicevm roll 2d6+2\n  dicevm roll 4d6kh3 -n 6 -q\n  dicevm roll 1d20+str --let str=3\n  dicevm roll 2d6 --dice 3,5\n  dicevm roll 1d20 --json >> rolls.jsonl"
)]
pub struct Args {
    /// The formula; `-` reads it from standard input
    formula: Vec<OsString>,
    /// Roll this many times
    #[arg(short = 'n', long = "times", value_name = "N", default_value = "1", value_parser = args::count)]
    times: u64,
    /// Print only the values
    #[arg(short, long)]
    quiet: bool,
    /// Supply the faces as the dice show them, as in 3,5 or as a JSON array
    #[arg(long, value_name = "FACES", allow_hyphen_values = true, value_parser = faces)]
    dice: Option<Script>,
}

fn faces(text: &str) -> Result<Script, String> {
    if text.trim_start().starts_with('[') {
        return serde_json::from_str::<Vec<Face<'_>>>(text)
            .map(Script::new)
            .map_err(|error| format!("not an array of whole numbers and texts: {error}"));
    }
    let faces = text
        .split(',')
        .map(str::trim)
        .filter(|_| !text.trim().is_empty());
    Ok(Script::new(faces.map(|face| {
        face.replace('−', "-")
            .parse()
            .map_or_else(|_| Face::from(face), Face::Number)
    })))
}

/// A roll, with all that `verify` needs to repeat it.
#[derive(Serialize)]
struct Record<'a> {
    results: Vec<Outcome<'a>>,
    dice: Vec<Face<'a>>,
    warnings: Vec<Notice<'a>>,
    formula: &'a str,
    dialect: &'static str,
    params: &'a serde_json::Map<String, serde_json::Value>,
    seed: Option<u64>,
    supplied: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    bags: &'a [serde_json::Value],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bag_values: Vec<Outcome<'a>>,
    version: &'static str,
}

/// The seed of roll `index` of several. Each has its own, so that its record can be checked alone.
/// The mix is SplitMix64's, cut to the 53 bits that every JSON reader keeps whole.
fn seed_of(seed: u64, index: u64) -> u64 {
    let mixed = seed.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    if index == 0 {
        seed
    } else {
        (mixed ^ mixed >> 31) >> 11
    }
}

pub fn run(options: &Options, args: &Args, out: &mut impl Write) -> Result<(), Failure> {
    let (params, text, bags) = (
        input::params(options)?,
        input::formula(options, &args.formula)?,
        input::bags(options)?,
    );
    let program = input::compile(&input::compiler(options, &bags), &text)?;
    let (seed, format) = (
        options.seed(),
        Format::new().style(terminal::style(options)),
    );
    let mut vm = Vm::seeded(seed).reserve_for(&options.limits(Limits::new()));
    if let Some(script) = &args.dice {
        vm.supply(script.clone().runs(args.times));
    }
    let named = program
        .params()
        .map(str::to_owned)
        .zip(params.iter().map(|&value| value.into()))
        .collect();
    let bags: Vec<_> = bags
        .iter()
        .map(|bag: &Bag| serde_json::json!({ "name": bag.name(), "text": bag.text() }))
        .collect();
    let mut warned = Vec::new();
    for index in 0..args.times {
        let seed = args
            .dice
            .is_none()
            .then(|| seed_of(seed, index))
            .inspect(|&seed| vm.reseed(seed));
        let roll: Roll = program
            .roll_with(&mut vm, &params)
            .map_err(|error| Failure::formula(&text, error))?;
        if options.json {
            let record = Record {
                results: roll.results().collect(),
                dice: roll.faces().collect(),
                warnings: roll.warnings().map(Notice::of_warning).collect(),
                formula: &text,
                dialect: options.dialect.name(),
                params: &named,
                seed,
                supplied: roll.is_supplied(),
                bags: &bags,
                bag_values: roll.bag_values().collect(),
                version: env!("CARGO_PKG_VERSION"),
            };
            write_json(out, &record)?;
            continue;
        }
        for warning in roll.warnings() {
            if !warned.contains(warning) {
                Notice::of_warning(warning).warn(options, &text);
                warned.push(warning.clone());
            }
        }
        match args.quiet {
            true => roll.results().try_for_each(|result| {
                writeln!(out, "{}", Style::Plain.escape(&result.value().to_string()))
            })?,
            false => writeln!(out, "{}", format.roll(&roll))?,
        }
    }
    Ok(())
}
