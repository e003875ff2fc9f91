//! Formulas and bags, from the command line and from files.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use dicevm::{Bag, Compiler, Limit, Limits, Program};

use crate::args::Options;
use crate::failure::Failure;

/// Reads a file, or standard input for `-`, as UTF-8 or UTF-16. It stops a little past `most` bytes of text, so
/// that an endless file meets the library's limit and not the end of memory.
pub fn read(path: &Path, most: u64) -> Result<Bag, Failure> {
    let (name, mut bytes) = (
        if path == Path::new("-") {
            "standard input".into()
        } else {
            path.to_string_lossy()
        },
        Vec::new(),
    );
    let most = most.saturating_mul(2).saturating_add(64);
    let read = match path == Path::new("-") {
        true => std::io::stdin().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    read.map_err(|error| Failure::File(format!("cannot read {name}: {error}")))?;
    Bag::from_bytes(name, &bytes).or_else(|error| {
        // The cut may have fallen inside a character.
        let before_cut = error.location().filter(|place| {
            bytes.len() as u64 == most && place.text().len() as u64 >= most / 2 - 8
        });
        before_cut
            .map(|place| Bag::new(place.file(), place.text()))
            .ok_or_else(|| Failure::formula("", error))
    })
}

pub fn bags(options: &Options) -> Result<Vec<Bag>, Failure> {
    options
        .bags
        .iter()
        .map(|path| read(path, options.limits(Limits::new()).get(Limit::Bag)))
        .collect()
}

pub fn compiler(options: &Options, bags: &[Bag]) -> Compiler {
    let compiler = Compiler::new()
        .dialect(options.dialect)
        .limits(options.limits(Limits::new()));
    options.lets.iter().fold(
        bags.iter().fold(compiler, Compiler::bag),
        |compiler, binding| compiler.param(&binding.name),
    )
}

pub fn compile(compiler: &Compiler, text: &str) -> Result<Program, Failure> {
    compiler
        .compile(text)
        .map_err(|error| Failure::formula(text, error))
}

/// The text of each argument, and of `--file`. There is at least one.
pub fn formulas(options: &Options, arguments: &[OsString]) -> Result<Vec<String>, Failure> {
    let file = |path: &Path| {
        Ok(read(path, options.limits(Limits::new()).get(Limit::Text))?
            .text()
            .to_owned())
    };
    let argument = |argument: &OsString| match argument.to_str() {
        Some("-") => file(Path::new("-")),
        Some(text) => Ok(text.to_owned()),
        None => Err(Failure::File("the formula is not UTF-8".to_owned())),
    };
    if options.file.is_none() && arguments.is_empty() {
        return Err(Failure::Usage(
            "give a formula, such as 2d6+2, or --file FILE".to_owned(),
        ));
    }
    options
        .file
        .as_deref()
        .map(file)
        .into_iter()
        .chain(arguments.iter().map(argument))
        .collect()
}

/// The one formula of a command, which the shell may have cut at its spaces.
pub fn formula(options: &Options, words: &[OsString]) -> Result<String, Failure> {
    if options.file.is_some() && !words.is_empty() {
        return Err(Failure::Usage(
            "give a formula or --file, not both".to_owned(),
        ));
    }
    Ok(formulas(options, words)?.join(" "))
}

/// The value of each `--let`, for a command that does not sweep.
pub fn params(options: &Options) -> Result<Vec<i64>, Failure> {
    match options.lets.iter().find(|binding| binding.sweeps) {
        Some(binding) => Err(Failure::Usage(format!(
            "only `stats` sweeps a range: give {} one number",
            binding.name
        ))),
        None => Ok(options
            .lets
            .iter()
            .map(|binding| *binding.values.start())
            .collect()),
    }
}
