//! How `dicevm chat` cuts its input into messages, and tells speakers apart.

use super::{command, finish};

fn answers(arguments: &str, input: &str) -> Vec<String> {
    let ran = finish(&mut command(arguments), input.as_bytes());
    ran.out.lines().map(str::to_owned).collect()
}

#[test]
fn each_message_gets_one_answer_whatever_ends_its_line() {
    let messages = [
        r#"{"user":"a","text":"/r 11"}"#,
        "not json",
        "{\"user\":\"a\",\r\"text\":\"/r 12\"}",
        "{\"user\":\"a\",\"text\":\"a raw \r is no JSON\"}",
        r#"{"user":"a","text":"/r 13"}"#,
    ];
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let found = answers("chat --json", &(messages.join(end) + end));
        let expected = ["-> 11", "error", "-> 12", "error", "-> 13"];
        assert_eq!(found.len(), expected.len(), "{end:?}: {found:?}");
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(line, part)| line.contains(part)),
            "{found:?}"
        );
        let plain = answers("chat", &format!("/r 11{end}/r 12{end}"));
        assert_eq!(plain, ["/me rolls 11 -> 11", "/me rolls 12 -> 12"]);
    }
}

#[test]
fn numeric_ids_of_any_length_are_told_apart() {
    let input = r#"{"user":100000000000000000000001,"text":"/set a = 41"}
{"user":100000000000000000000002,"text":"/r a"}
{"user":"100000000000000000000001","text":"/r a"}
"#;
    let found = answers("chat --json", input);
    assert!(
        found[1].contains("unknown name") && found[2].contains("-> 41"),
        "{found:?}"
    );
}
