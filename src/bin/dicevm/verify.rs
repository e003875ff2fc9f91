//! `dicevm verify`: repeats recorded rolls.

use std::io::Write;
use std::path::{Path, PathBuf};

use dicevm::report::{Check, Verdict, clipped, verify};
use dicevm::{Bag, Limits, Style};

use crate::args::Options;
use crate::failure::{Failure, write_json};
use crate::input::Contents;

const EXAMPLES: &str = "\
Example:
  dicevm roll 1d20+5 --json >> rolls.jsonl
  dicevm verify rolls.jsonl

It shows that a record agrees with its seed. It cannot show that the seed was not chosen.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct VerifyArgs {
    /// What `roll --json` wrote, or a JSON array of that; `-` is standard input
    #[arg(value_name = "FILE")]
    records: PathBuf,
}

pub fn run(options: &Options, args: &VerifyArgs, out: &mut impl Write) -> Result<(), Failure> {
    let file = read(&args.records)?;
    let limits = options.limits(Limits::new());
    let mut is_empty = true;
    let mut all_hold = true;
    for check in verify(file.text(), &limits) {
        let check = check.map_err(|error| Failure::File(format!("{}: {error}", file.name())))?;
        is_empty = false;
        all_hold &= check.verdict == Verdict::Holds;
        if options.json {
            write_json(out, &check)?;
        } else {
            let formula = clipped(&check.formula, 40);
            writeln!(
                out,
                "record {} ({formula}): {}",
                check.record,
                worded(&check)
            )?;
        }
    }
    if is_empty {
        return Err(Failure::File(format!("{} holds no records", file.name())));
    }
    if all_hold {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

fn read(path: &Path) -> Result<Bag, Failure> {
    const MOST_MIB: usize = 256;
    const MOST: usize = MOST_MIB << 20;
    let too_large = |name: &str| {
        Failure::File(format!(
            "{name} is over {MOST_MIB} MiB: split it between records"
        ))
    };
    let contents = Contents::read(path, MOST as u64)?;
    // Decoding needs as much room again. In no encoding is a text shorter than this count.
    if contents.bytes.iter().filter(|&&byte| byte != 0).count() > MOST {
        return Err(too_large(&contents.name));
    }
    let file = contents.decode()?;
    if file.text().len() > MOST {
        return Err(too_large(file.name()));
    }
    Ok(file)
}

fn worded(check: &Check) -> String {
    let mut caveats = Vec::new();
    if check.supplied {
        caveats.push("its faces were supplied, not rolled");
    }
    if check.other_version {
        caveats.push("it is from another version, so its breakdown was not compared");
    }
    match &check.verdict {
        Verdict::Altered(problem) => format!("ALTERED: {}", Style::Plain.escape(problem)),
        Verdict::Unchecked(why) => format!("cannot be checked: {}", Style::Plain.escape(why)),
        _ if caveats.is_empty() => "ok".to_owned(),
        _ => format!("ok, but {}", caveats.join(", and ")),
    }
}
