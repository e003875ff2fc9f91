//! What happens only on a terminal, in a real pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use super::command;

fn terminal(arguments: &str, no_color: &str) -> PtySession {
    let mut command = command(arguments);
    command
        .env("TERM", "xterm")
        .env("NO_COLOR", no_color)
        .env_remove("CI");
    spawn_command(command, Some(60_000)).unwrap()
}

#[test]
fn the_prompt_rolls_keeps_names_completes_and_recalls() {
    let mut prompt = terminal("chat --bag tests/bags/format-1.bag", "1");
    let exchanges = [
        ("wisdom = 3d1\r", "[1+1+1] -> 3"),
        ("wis\t*7\r", "-> 21"),
        ("\x1b[A+1\r", "-> 22"),
        ("/od\t 2d6\r", "mean 7.00"),
        ("stä\t*11\r", "-> 44"),
    ];
    for (keys, answer) in exchanges {
        prompt.exp_string("dice> ").unwrap();
        prompt.send(keys).unwrap();
        prompt.flush().unwrap();
        prompt.exp_string(answer).unwrap();
    }
    prompt.exp_string("dice> ").unwrap();
    prompt.send_control('d').unwrap();
    prompt.exp_eof().unwrap();
}

#[test]
fn a_terminal_gets_colour_unless_it_is_refused() {
    let colored = |arguments, no_color| {
        terminal(arguments, no_color)
            .exp_eof()
            .unwrap()
            .contains('\x1b')
    };
    assert_eq!(
        [
            colored("4d6kh3", ""),
            colored("4d6kh3", "1"),
            colored("4d6kh3 --color never", "")
        ],
        [true, false, false]
    );
}

#[test]
fn a_long_run_shows_progress_and_ctrl_c_prints_what_it_has() {
    let mut stats = terminal("stats 4d6kh3 --rolls 1e15 --threads 1", "1");
    stats.exp_string("Ctrl-C").unwrap();
    stats.send_control('c').unwrap();
    let out = stats.exp_eof().unwrap();
    assert!(
        out.contains("interrupted") && out.contains("mean 12.2"),
        "{out}"
    );
}

#[test]
fn the_prompt_answers_every_line_that_is_typed_ahead_or_pasted() {
    let typed_ahead = "11*1d1\r12*1d1\r/r 13*1d1\r";
    let pasted = "\x1b[200~11*1d1 first\n(12\n*1d1)\n/r 13*1d1\x1b[201~\r";
    for keys in [typed_ahead, pasted] {
        let mut prompt = terminal("chat", "1");
        prompt.exp_string("dice> ").unwrap();
        prompt.send(keys).unwrap();
        prompt.flush().unwrap();
        for total in ["-> 11", "-> 12", "-> 13"] {
            prompt.exp_string(total).unwrap();
        }
    }
}
