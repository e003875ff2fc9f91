//! `dicevm chat`: a line in, and the replies out.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dicevm::chat::{Chat, Preferences};
use dicevm::{Bag, Limits, Style, Vm};
use serde::Deserialize;
use serde_json::json;

use crate::args::Options;
use crate::failure::{Failure, write_json};
use crate::{input, prompt, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dicevm chat\n  echo '/roll 2d6+2' | dicevm chat\n  echo '{\"user\":\"ada\",\"text\":\"/r 1d20\"}' | dicevm chat --json --style markdown"
)]
pub struct Args {
    /// The medium that replies are written for [default: ansi on a terminal, or plain]
    #[arg(long, value_parser = styles())]
    style: Option<Style>,
    /// The most characters in a reply
    #[arg(long, value_name = "N", default_value_t = 2000)]
    max_length: usize,
    /// Who is speaking, where a line does not say
    #[arg(long, value_name = "NAME", default_value = "you")]
    user: String,
    /// Start a roll with the speaker's name, not with /me
    #[arg(long)]
    no_me: bool,
    /// Leave out the dice between a formula and its value
    #[arg(long)]
    no_breakdown: bool,
}

fn styles() -> impl TypedValueParser<Value = Style> {
    let named = |name: String| {
        Style::ALL
            .iter()
            .copied()
            .find(|style| style.name() == name)
            .unwrap_or_default()
    };
    PossibleValuesParser::new(Style::ALL.iter().map(|style| style.name())).map(named)
}

#[derive(Deserialize)]
struct Message {
    /// A name, or a number such as an account's id.
    user: serde_json::Value,
    text: String,
}

/// A longer line is passed over, so that memory does not follow the input.
const LONGEST_LINE: u64 = 1 << 20;

pub fn run(options: &Options, args: &Args, out: &mut impl Write) -> Result<(), Failure> {
    if options.file.is_some() {
        return Err(Failure::Usage(
            "`chat` reads standard input, not --file".to_owned(),
        ));
    }
    let is_prompt = !options.json && io::stdin().is_terminal();
    let mut bags = input::bags(options)?;
    // Compiling anything reads the bags and checks the names, so their errors come now and not with each message.
    input::compile(&input::compiler(options, &bags), "0")?;
    let lets = options
        .lets
        .iter()
        .zip(input::params(options)?)
        .map(|(binding, value)| format!("{} = {value}\n", binding.name));
    bags.push(Bag::new("--let", lets.collect::<String>()));

    let mut preferences = Preferences::new();
    (preferences.breakdown, preferences.me, preferences.dialect) = (
        !args.no_breakdown,
        !args.no_me && !is_prompt,
        options.dialect,
    );
    preferences.color = options.color != clap::ColorChoice::Never;
    let limits = options.limits(if is_prompt {
        Limits::new()
    } else {
        Chat::LIMITS
    });
    let vm = options
        .seed
        .map_or_else(Vm::new, Vm::seeded)
        .reserve_for(&limits);
    let style = args.style.unwrap_or_else(|| {
        if options.json {
            Style::Plain
        } else {
            terminal::style(options)
        }
    });
    let chat = Chat::new()
        .vm(vm)
        .style(style)
        .preferences(preferences)
        .limits(limits)
        .max_length(args.max_length)
        .bare_formulas(is_prompt);
    let mut chat = bags.iter().fold(chat, Chat::bag);
    if is_prompt {
        let shared = bags
            .iter()
            .flat_map(|bag| bag.names(options.dialect).unwrap_or_default())
            .map(str::to_owned)
            .collect();
        return prompt::run(&mut chat, &args.user, shared, out);
    }

    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while let Some(read) = next_line(&mut input, &mut line)
        .map_err(|error| Failure::File(format!("cannot read standard input: {error}")))?
    {
        if options.json {
            let answer = match read.map_err(str::to_owned).and_then(message) {
                Ok((user, text)) => json!({ "replies": chat.handle(&user, &text) }),
                Err(message) => json!({ "error": { "kind": "syntax", "message": message } }),
            };
            write_json(out, &answer)?;
        } else {
            match read {
                Ok(text) => chat
                    .handle(&args.user, text)
                    .iter()
                    .try_for_each(|reply| writeln!(out, "{}", reply.text()))?,
                Err(message) => writeln!(out, "error: {message}")?,
            }
        }
        out.flush()?;
    }
    Ok(())
}

/// The next line, or why it cannot be read; `None` at the end.
fn next_line<'a>(
    input: &mut impl BufRead,
    line: &'a mut Vec<u8>,
) -> io::Result<Option<Result<&'a str, &'static str>>> {
    line.clear();
    if input.take(LONGEST_LINE).read_until(b'\n', line)? == 0 {
        return Ok(None);
    }
    if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        return input
            .skip_until(b'\n')
            .map(|_| Some(Err("the line is longer than 1 MiB")));
    }
    // UTF-16 of plain letters is valid UTF-8 too, but has a zero in every pair of bytes.
    let text = std::str::from_utf8(line)
        .ok()
        .filter(|text| !text.bytes().take(2).any(|byte| byte == 0));
    Ok(Some(
        text.map(|text| text.trim_start_matches('\u{feff}'))
            .ok_or("the line is not UTF-8"),
    ))
}

fn message(line: &str) -> Result<(String, String), String> {
    let Message { user, text } = serde_json::from_str(line)
        .map_err(|error| format!("expected {{\"user\":…,\"text\":…}} on one line: {error}"))?;
    match user {
        serde_json::Value::String(name) => Ok((name, text)),
        serde_json::Value::Number(id) => Ok((id.to_string(), text)),
        _ => Err("`user` must be a string or a number".to_owned()),
    }
}
