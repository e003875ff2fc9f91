//! The built command, run as a user would.

mod manual;
mod stats;
#[cfg(unix)]
mod terminal;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_dicevm");

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Ran {
    fn json(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(shlex::split(arguments).unwrap())
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    ["DICEVM_DIALECT", "NO_COLOR", "CLICOLOR_FORCE", "COLUMNS"]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    command
}

fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn dicevm(arguments: &str) -> Ran {
    finish(&mut command(arguments), b"")
}

#[test]
fn a_formula_can_be_given_in_many_ways() {
    let cases = [
        ("2d1 + 2 -q", "4\n"),
        ("-q -5d1", "-5\n"),
        ("roll -qn2 -- --1", "1\n1\n"),
        ("-q 4dF --dice -1,-1,0,1", "-1\n"),
        ("-q -str --let str=3", "-3\n"),
    ];
    for (arguments, out) in cases.into_iter().chain([
        ("-q 'd{\"a,b\"}' --dice '[\"a,b\"]'", "a,b\n"),
        ("-q stärke --bag tests/bags/format-1.bag", "4\n"),
    ]) {
        assert_eq!(dicevm(arguments).out, out, "{arguments}");
    }
    assert_eq!(
        finish(&mut command("roll -q -"), b"\xef\xbb\xbf1d1\r\n2d1\r\n").out,
        "1\n2\n"
    );
    assert_eq!(
        finish(command("-q 3d1>1").env("DICEVM_DIALECT", "roll20"), b"").out,
        "3\n"
    );
}

#[test]
fn exit_codes_tell_a_bad_formula_from_bad_usage() {
    let bad_input = [
        "1d6+",
        "2d6 --dice 3",
        "--file missing",
        "1 --bag missing",
        "stats 1/0",
        "11d6 --limit dice=10",
        "verify missing",
    ];
    let bad_usage = [
        "",
        "roll",
        "1 --nonsense",
        "1 --dialect x",
        "1 --let a",
        "1 --let a=1..2",
        "stats 1 --rolls 0",
        "stats 1 --rolls 5 --exact",
        "1 --limit x=1",
    ];
    for (arguments, code) in bad_input
        .map(|arguments| (arguments, 1))
        .into_iter()
        .chain(bad_usage.map(|arguments| (arguments, 2)))
    {
        let ran = dicevm(arguments);
        assert!(
            ran.code == code
                && ran.out.is_empty()
                && !ran.err.is_empty()
                && !ran.err.contains("panicked"),
            "{arguments}: {}",
            ran.err
        );
    }
    let ran = finish(&mut command("roll -"), b"1d6\xff");
    assert!(
        ran.code == 1 && ran.err.contains("standard input:1:4"),
        "{}",
        ran.err
    );
}

#[test]
fn json_has_the_promised_keys() {
    let roll = &dicevm("1d8/2 --dice 7 --json").json()[0];
    let result = &roll["results"][0];
    assert_eq!(
        json!([
            result["name"],
            result["value"],
            result["exact"],
            result["text"]
        ]),
        json!([null, 3.5, "7/2", "1d8/2 -> [7]/2 -> 3.5"])
    );
    assert_eq!(
        json!([
            roll["dice"],
            roll["warnings"],
            roll["supplied"],
            result["term"]["children"][0]["dice"][0]["face"]
        ]),
        json!([[7], [], true, 7])
    );
    let error = &dicevm("'６/0' --json").json()[0]["error"];
    assert_eq!(
        json!([error["kind"], error["span"]]),
        json!(["division_by_zero", [3, 4]])
    );
}

#[test]
fn errors_and_warnings_are_shown_under_the_formula() {
    let formulas = [
        "3d6<=12",
        "5+1d20>=15",
        "5d6>1d4",
        "4d6d<3",
        "1d6 d20",
        "1d20+2d4>=4",
        "3d6!=3",
        "2d6r<2",
        "skill = 12; 3d6<=skill",
        "１ｄ６＋力＋２",
        "1d6+",
        "1\n(2",
        "strength = 3; strenght",
        "100001d6",
        "1d6 \x1b[2J",
    ];
    insta::assert_snapshot!(
        formulas
            .map(|formula| finish(command("roll").arg(formula), b"").err)
            .join("\n")
    );
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    assert!(
        !dicevm("4d6kh3").out.contains('\x1b')
            && dicevm("4d6kh3 --color always").out.contains('\x1b')
    );
    assert!(dicevm("1d0 --color always").err.contains('\x1b'));
}

#[test]
fn verify_accepts_records_and_names_what_was_altered() {
    let records =
        dicevm("roll 'luck + 4d6!kh3 + n' --let n=2 --bag tests/bags/format-1.bag -n 3 --json").out
            + &dicevm("2d6 --dice 3,5 --json").out;
    let ran = finish(&mut command("verify -"), records.as_bytes());
    assert!(
        ran.code == 0 && ran.out.lines().count() == 4 && ran.out.contains("supplied"),
        "{}{}",
        ran.out,
        ran.err
    );
    let changes = [
        ("/dice/1", json!(99), "die 2"),
        ("/results/0/value", json!(99), "total"),
        ("/params/n", json!(3), "total"),
        ("/results/0/text", json!("x"), "breakdown"),
        ("/seed", Value::Null, "seed"),
    ];
    for (pointer, value, named) in changes {
        let mut record: Value = serde_json::from_str(records.lines().nth(1).unwrap()).unwrap();
        *record.pointer_mut(pointer).unwrap() = value;
        let ran = finish(
            &mut command("verify -"),
            serde_json::to_string_pretty(&record).unwrap().as_bytes(),
        );
        assert!(
            ran.code == 1 && ran.out.contains(named),
            "{pointer}: {}",
            ran.out
        );
    }
    assert_eq!(
        [&b""[..], b"{}"].map(|input| finish(&mut command("verify -"), input).code),
        [1, 1]
    );
}

#[test]
fn chat_answers_each_json_line_with_one_at_once() {
    let mut child = command("chat --json --seed 12345")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answers) = (
        child.stdin.take().unwrap(),
        std::io::BufRead::lines(std::io::BufReader::new(child.stdout.take().unwrap())),
    );
    let mut ask = |line: &[u8]| {
        input.write_all(&[line, b"\r\n"].concat()).unwrap();
        serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()
    };
    assert!(
        [&b"nonsense"[..], b"", b"\xff", br#"{"user":"a"}"#]
            .into_iter()
            .all(|line| ask(line)["error"].is_object())
    );
    assert_eq!(
        ask(br#"{"user":"a","text":"/roll 1d1"}"#),
        json!({ "replies": [{ "private": false, "text": "/me rolls 1d1 -> [1] -> 1" }] })
    );
    assert_eq!(
        ask(br#"{"user":7,"text":"hello"}"#),
        json!({ "replies": [] })
    );
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(
        finish(
            &mut command("chat --let n=2 --no-me --user ada"),
            b"talk\n/r n\n"
        )
        .out,
        "ada rolls n -> 2[n] -> 2\n"
    );
}

#[test]
fn the_small_commands_work() {
    assert_eq!(
        dicevm("selftest").out,
        format!("{} passed, 0 failed\n", dicevm::selftest().passed)
    );
    assert_eq!(dicevm("explain 4d6kh3 --json").json()[0]["max"], 18);
    assert!(["bash", "zsh", "fish"].iter().all(|shell| {
        dicevm(&format!("completions {shell}"))
            .out
            .contains("fractions")
    }));
    assert!(
        ["--help", "stats --help", "help roll"]
            .iter()
            .all(|arguments| dicevm(arguments).out.contains("Examples:"))
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in ["1d6 -n 1e9", "1d6 -n 1e9 --json", "stats 1d99999 --csv"] {
        let mut child = command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{arguments}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_and_an_endless_file_get_a_message() {
    let output = command("1d6")
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: cannot write"));
    assert!(
        dicevm("stats 1d6 --svg /dev/full")
            .err
            .starts_with("error: cannot write")
    );
    assert!(dicevm("--file /dev/zero").err.contains("`text` limit"));
}
