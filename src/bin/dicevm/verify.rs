//! `dicevm verify`: repeats recorded rolls.

use std::io::Write;
use std::path::PathBuf;

use dicevm::{Bag, Compiler, Face, Limits, Roll, Script, Style, Vm};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::args::Options;
use crate::failure::{Failure, write_json};
use crate::{input, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  dicevm roll 1d20+5 --json >> rolls.jsonl\n  dicevm verify rolls.jsonl\n\nIt shows that a record agrees with its seed. It cannot show that the seed was not chosen."
)]
pub struct Args {
    /// What `roll --json` wrote; `-` is standard input
    #[arg(value_name = "FILE")]
    records: PathBuf,
}

const LARGEST_FILE: u64 = 256 << 20;

#[derive(Deserialize)]
struct Record {
    results: Vec<Recorded>,
    dice: Vec<Face<'static>>,
    formula: String,
    dialect: String,
    #[serde(default)]
    params: Map<String, Value>,
    seed: Option<u64>,
    #[serde(default)]
    supplied: bool,
    #[serde(default)]
    bags: Vec<RecordedBag>,
    #[serde(default)]
    bag_values: Vec<Recorded>,
    version: Option<String>,
}

#[derive(Deserialize)]
struct RecordedBag {
    name: String,
    text: String,
}

/// A result's keys. They stay as text, because a tree may be deeper than a JSON value is read.
type Recorded = std::collections::BTreeMap<String, Box<RawValue>>;

pub fn run(options: &Options, args: &Args, out: &mut impl Write) -> Result<(), Failure> {
    let file = input::read(&args.records, LARGEST_FILE)?;
    if file.text().len() as u64 > LARGEST_FILE {
        return Err(Failure::File(format!(
            "{} is over {} MiB: split it between lines",
            file.name(),
            LARGEST_FILE >> 20
        )));
    }
    let limits = options.limits(Limits::new());
    let (mut vm, mut records, mut all_hold) = (Vm::seeded(0).reserve_for(&limits), 0, true);
    for record in serde_json::Deserializer::from_str(file.text()).into_iter::<Record>() {
        records += 1;
        let record = record.map_err(|error| {
            Failure::File(format!(
                "{}: record {records} is not one that `roll --json` wrote: {error}",
                file.name()
            ))
        })?;
        let problem = repeat(&record, &limits, &mut vm)
            .and_then(|roll| compare(&record, &roll))
            .err();
        all_hold &= problem.is_none();
        if options.json {
            write_json(
                out,
                &json!({ "record": records, "ok": problem.is_none(), "supplied": record.supplied, "problem": problem }),
            )?;
            continue;
        }
        let verdict = match problem {
            Some(problem) => format!("ALTERED: {}", Style::Plain.escape(&problem)),
            None if record.supplied => "ok, but its faces were supplied, not rolled".to_owned(),
            None if !is_this_version(&record) => {
                "ok, but it is from another version, so its breakdown was not compared".to_owned()
            }
            None => "ok".to_owned(),
        };
        writeln!(
            out,
            "record {records} ({}): {verdict}",
            terminal::clipped(&record.formula, 40)
        )?;
    }
    match (records, all_hold) {
        (0, _) => Err(Failure::File(format!("{} holds no records", file.name()))),
        (_, true) => Ok(()),
        (_, false) => Err(Failure::Reported),
    }
}

fn is_this_version(record: &Record) -> bool {
    record
        .version
        .as_deref()
        .is_none_or(|version| version == env!("CARGO_PKG_VERSION"))
}

fn repeat(record: &Record, limits: &Limits, vm: &mut Vm) -> Result<Roll, String> {
    let params: Option<Vec<i64>> = record.params.values().map(Value::as_i64).collect();
    let params = params.ok_or("a parameter is not a whole number")?;
    match (record.seed, record.supplied) {
        (Some(seed), false) => vm.reseed(seed),
        (None, true) => vm.supply(Script::new(record.dice.iter().cloned())),
        _ => return Err("a record has either a seed or supplied faces".to_owned()),
    }
    let mut roll = || {
        let compiler = Compiler::new()
            .dialect(record.dialect.parse()?)
            .limits(limits.clone());
        let compiler = record.bags.iter().fold(compiler, |compiler, bag| {
            compiler.bag(&Bag::new(&bag.name, &bag.text))
        });
        record
            .params
            .keys()
            .fold(compiler, Compiler::param)
            .compile(&record.formula)?
            .roll_with(vm, &params)
    };
    roll().map_err(|error| format!("it cannot be rolled again: {error}"))
}

fn compare(record: &Record, roll: &Roll) -> Result<(), String> {
    let faces: Vec<Face<'_>> = roll.faces().collect();
    if let Some((index, (recorded, drawn))) = record
        .dice
        .iter()
        .zip(&faces)
        .enumerate()
        .find(|(_, (recorded, drawn))| recorded != drawn)
    {
        return Err(format!(
            "die {} is recorded as {recorded}, but the seed gives {drawn}",
            index + 1
        ));
    }
    if record.dice.len() != faces.len() {
        return Err(format!(
            "{} dice are recorded, but the roll draws {}",
            record.dice.len(),
            faces.len()
        ));
    }
    let lists = [
        (
            "result",
            &record.results,
            roll.results().collect::<Vec<_>>(),
        ),
        ("bag value", &record.bag_values, roll.bag_values().collect()),
    ];
    for (what, recorded, found) in lists {
        if recorded.len() != found.len() {
            return Err(format!(
                "{} {what}s are recorded, but the formula has {}",
                recorded.len(),
                found.len()
            ));
        }
        for (index, (recorded, found)) in recorded.iter().zip(found).enumerate() {
            let found: Recorded = serde_json::to_string(&found)
                .and_then(|found| serde_json::from_str(&found))
                .map_err(|error| error.to_string())?;
            compare_result(recorded, &found, is_this_version(record))
                .map_err(|problem| format!("{what} {}: {problem}", index + 1))?;
        }
    }
    Ok(())
}

fn compare_result(
    recorded: &Recorded,
    found: &Recorded,
    with_breakdown: bool,
) -> Result<(), String> {
    const KEYS: [(&str, &str); 8] = [
        ("value", "total"),
        ("exact", "fraction"),
        ("success", "success"),
        ("total", "compared total"),
        ("name", "name"),
        ("comment", "comment"),
        ("text", "breakdown"),
        ("term", "tree"),
    ];
    for (key, what) in &KEYS[..if with_breakdown { 8 } else { 6 }] {
        let [recorded, found] =
            [recorded, found].map(|result| result.get(*key).map_or("null", |raw| raw.get()));
        // A record may leave out the breakdown, and a tool may have written it again with other spacing.
        let is_omitted = recorded == "null" && matches!(*key, "text" | "term");
        let agree = match (
            serde_json::from_str::<Value>(recorded),
            serde_json::from_str::<Value>(found),
        ) {
            (Ok(recorded), Ok(found)) => recorded == found,
            _ => {
                recorded.split_whitespace().collect::<String>()
                    == found.split_whitespace().collect::<String>()
            }
        };
        if !agree && !is_omitted {
            let [recorded, found] = [recorded, found].map(|text| terminal::clipped(text, 80));
            return Err(format!(
                "the {what} is recorded as {recorded}, but the dice give {found}"
            ));
        }
    }
    Ok(())
}
