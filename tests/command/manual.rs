//! Each `console` block of the README and the manual is run, and must print what it shows.

use super::dicevm;

#[test]
fn console_examples_print_what_they_show() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("spec"))
        .unwrap()
        .map(|page| page.unwrap().path())
        .chain([root.join("README.md")]);
    let text: String = pages
        .map(|page| std::fs::read_to_string(page).unwrap())
        .collect();
    let blocks = text
        .split("```console\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap());
    let examples: Vec<&str> = blocks
        .flat_map(|block| block.split("$ dicevm ").skip(1))
        .collect();
    assert!(examples.len() > 10);
    for (arguments, shown) in examples
        .into_iter()
        .filter_map(|example| example.split_once('\n'))
    {
        let ran = dicevm(arguments);
        assert_eq!(ran.err + &ran.out, shown, "dicevm {arguments}");
    }
}
