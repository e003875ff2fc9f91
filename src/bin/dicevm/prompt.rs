//! `dicevm chat` on a terminal: a prompt with history and completion.

use std::io::Write;

use dicevm::chat::Chat;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, Highlighter, Hinter, Validator};

use crate::failure::Failure;

/// The commands and names that can be completed.
#[derive(Helper, Highlighter, Hinter, Validator)]
struct Words(Vec<String>);

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..cursor];
        let word = &before[before
            .trim_end_matches(|character: char| character.is_alphanumeric() || character == '_')
            .len()..];
        // The count in `4bolt` is no part of the name, and a slash belongs only to the first word.
        let start = if before.len() == word.len() + 1 && before.starts_with('/') {
            0
        } else {
            cursor - word.trim_start_matches(char::is_numeric).len()
        };
        let typed = before[start..].to_lowercase();
        Ok((
            start,
            self.0
                .iter()
                .filter(|word| word.to_lowercase().starts_with(&typed))
                .cloned()
                .collect(),
        ))
    }
}

/// `shared` holds the names of the bags.
pub fn run(
    chat: &mut Chat,
    user: &str,
    shared: Vec<String>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let broken = |error: ReadlineError| Failure::File(format!("cannot read the terminal: {error}"));
    let config = Config::builder()
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .build();
    let mut editor: Editor<Words, MemHistory> =
        Editor::with_history(config, MemHistory::new()).map_err(broken)?;
    writeln!(
        out,
        "Type a formula such as 2d6+2, or /help. Ctrl-D leaves."
    )?;
    loop {
        out.flush()?;
        let own = Chat::commands()
            .chain(["/quit"])
            .map(str::to_owned)
            .chain(chat.names(user).map(str::to_owned));
        editor.set_helper(Some(Words(own.chain(shared.iter().cloned()).collect())));
        match editor.readline("dice> ") {
            Ok(line) if matches!(line.trim(), "/quit" | "/exit") => return Ok(()),
            Ok(line) => chat
                .handle(user, &line)
                .iter()
                .try_for_each(|reply| writeln!(out, "{}", reply.text()))?,
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                writeln!(out, "error: the line is not UTF-8")?
            }
            Err(error) => return Err(broken(error)),
        }
    }
}
