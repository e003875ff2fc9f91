//! Bags and parameters.

use dicevm::{Bag, Compiler, Dialect, ErrorKind, Face, Script, Vm};

const STORED: &str = include_str!("bags/format-1.bag");

fn value(compiler: &Compiler, formula: &str, params: &[i64], faces: &[Face<'_>]) -> String {
    let program = compiler.compile(formula).unwrap();
    program
        .run_with(&mut Vm::with_faces(Script::new(faces.to_vec())), params)
        .unwrap()
        .to_string()
}

fn faces(numbers: &[i64]) -> Vec<Face<'static>> {
    numbers.iter().map(|&number| number.into()).collect()
}

#[test]
fn a_stored_bag_opens_whole_however_it_was_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let notepad = format!("\u{feff}{}", STORED.replace('\n', "\r\n"));
    let files = [
        STORED.into(),
        STORED.replace('\n', "\r").into(),
        utf16(&notepad, u16::to_le_bytes),
        utf16(&notepad, u16::to_be_bytes),
        utf16(STORED, u16::to_le_bytes),
        notepad.into(),
    ];
    for bytes in files {
        let bag = Bag::from_bytes("format-1.bag", &bytes).unwrap();
        assert_eq!(
            bag.names(Dialect::Default).unwrap().join(" "),
            "str stärke luck spare sword bolt smite coin lucky attack"
        );
        let compiler = Compiler::new().bag(&bag);
        let cases = [
            ("STÄRKE", &[][..], "4"),
            ("attack", &[12, 5], "8"),
            ("2bolt! + smite(1)", &[6, 1, 2, 8, 7], "24"),
            ("lucky + luck", &[2], "22"),
        ];
        for (formula, drawn, expected) in cases {
            assert_eq!(value(&compiler, formula, &[], &faces(drawn)), expected);
        }
        assert_eq!(value(&compiler, "coin", &[], &["tails".into()]), "tails");
    }
}

#[test]
fn mentioned_values_are_rolled_first_and_in_file_order() {
    let compiler = Compiler::new().bag(&Bag::new("a.bag", STORED));
    assert_eq!(
        value(
            &compiler,
            "1d4*100 + spare*10 + luck",
            &[],
            &faces(&[6, 8, 1])
        ),
        "186"
    );
    assert_eq!(
        value(&compiler, "if 0 then luck else 1", &[], &faces(&[6])),
        "1"
    );
    assert_eq!(
        compiler
            .compile("luck")
            .unwrap()
            .roll(&mut Vm::new())
            .unwrap()
            .results()
            .len(),
        1
    );
}

#[test]
fn own_names_then_parameters_then_later_bags_hide_earlier_ones() {
    let compiler = Compiler::new()
        .bag(&Bag::new("a.bag", "n = 1; twice := n*2"))
        .bag(&Bag::new("b.bag", "n = n + 10"));
    assert_eq!(value(&compiler, "n*100 + twice", &[], &[]), "1102");
    assert_eq!(value(&compiler, "n = 7; n*100 + twice", &[], &[]), "702");
    assert_eq!(
        value(&compiler.param("N"), "n*100 + twice", &[3], &[]),
        "306"
    );
}

#[test]
fn an_error_in_a_bag_names_its_file_line_and_column() {
    let cases: [(&[u8], &str); 6] = [
        (b"a = 1\r\n\r\nb := 1d6 +* 2", "x.bag:3:11"),
        (b"a = 1\nb := nothing", "x.bag:2:6"),
        (b"a = 1\n  2d6", "x.bag:2:3"),
        (b"b = 1\nB = 2", "x.bag:2:1"),
        (b"a = 1\nst\xe4rke = 2", "x.bag:2:3"),
        ("ä = 0\nb := ä+1/ä".as_bytes(), "x.bag:2:9"),
    ];
    for (bytes, place) in cases {
        let ran = Bag::from_bytes("x.bag", bytes)
            .and_then(|bag| Compiler::new().bag(&bag).compile("b")?.roll(&mut Vm::new()));
        let error = ran.unwrap_err();
        assert_eq!(error.location().unwrap().to_string(), place);
        assert!(error.to_string().starts_with(place));
    }
}

#[test]
fn an_unknown_name_in_a_definition_used_as_a_die_is_placed_in_the_bag() {
    let error = Compiler::new()
        .bag(&Bag::new("x.bag", "a := nothing"))
        .compile("2a kh1")
        .unwrap_err();
    assert_eq!(error.location().unwrap().to_string(), "x.bag:1:6");
}

#[test]
fn parameters_are_checked() {
    let program = Compiler::new()
        .param("a")
        .param("b")
        .compile("1d1 + a*3 - b")
        .unwrap();
    let mut vm = Vm::seeded(1);
    let mut run = |params: &[i64]| {
        program
            .run_with(&mut vm, params)
            .map(|value| value.as_i64())
            .map_err(|error| error.kind())
    };
    assert_eq!(
        [run(&[2, 4]), run(&[1 << 40, 1])],
        [Ok(Some(3)), Ok(Some(3 << 40))]
    );
    assert_eq!(
        [run(&[i64::MAX, 0]), run(&[1]), run(&[1, 2, 3])],
        [ErrorKind::Overflow, ErrorKind::Invalid, ErrorKind::Invalid].map(Err)
    );
    for name in ["d6", "max", "a b", "1a", ""] {
        assert!(Compiler::new().param(name).compile("1").is_err(), "{name}");
    }
}

#[test]
fn utf_16_needs_a_mark_unless_it_starts_with_a_latin_character() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let names = |text: &str| {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            let bag = Bag::from_bytes("x.bag", &bytes).ok()?;
            Some(bag.names(Dialect::Default).ok()?.join(" "))
        };
        assert_eq!(names("\u{feff}сила = 3").as_deref(), Some("сила"));
        assert_eq!(names("ä = 1\nсила = 3").as_deref(), Some("ä сила"));
        assert_eq!(names("сила = 3"), None);
    }
}

#[test]
fn bytes_that_cannot_be_decoded_are_placed_and_never_replaced() {
    let cases: [(&[u8], &str); 4] = [
        (b"\xff\xfea\0=\0\x00\xd81\0", "x.bag:1:3"),
        (b"\xff\xfea\0=\x001", "x.bag:1:3"),
        (b"\xef\xbb\xbfa=1 # \xc3", "x.bag:1:7"),
        (b"a=1 # \xef\xbf\xbd\n\xff", "x.bag:2:1"),
    ];
    for (bytes, place) in cases {
        let error = Bag::from_bytes("x.bag", bytes).unwrap_err();
        assert_eq!(error.location().unwrap().to_string(), place);
    }
}
