use fastrand::Rng;

use crate::document::parse::parse_fully;
use crate::document::quick;

const ORDINARY: [&str; 3] = [
    "# é\na:\n  b: c d # e\n\n  'f': \"g\"\n  h:\n  - -i\n  - j: k:1\n    l:\n  -\n    - - m\n  n: {o: [p, 1], q: {}}\n",
    "- a: [ b#c, 'd', ]\r\n  e:\r\n    - --f\r\n- g",
    "{\n  \"a\":[1, {\"b\": null}],\n  \"c\": \"d\"\n}\n",
];

/// Whether the shortcut took the text.
#[track_caller]
fn agrees_with_the_full_parser(text: &str) -> bool {
    let Some(tree) = quick::parse(text) else {
        return false;
    };
    assert_eq!(Some(tree), parse_fully(text).ok().flatten(), "{text:?}");
    true
}

#[test]
fn ordinary_manifests_take_the_shortcut() {
    for text in ORDINARY {
        assert!(agrees_with_the_full_parser(text), "{text:?}");
    }
}

#[test]
fn whatever_it_takes_gives_the_tree_of_the_full_parser() {
    let symbols: Vec<_> = "a1    \n\n\n\r\t--::##,[]{}'\"\\?&*!|>%.é\u{85}\u{feff}"
        .chars()
        .collect();
    let mut rng = Rng::with_seed(1);
    let mut taken = 0;
    for _ in 0..30_000 {
        let mut text: Vec<_> = ORDINARY[rng.usize(..ORDINARY.len())].chars().collect();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..=text.len());
            let replaced = at..text.len().min(at + rng.usize(..3));
            text.splice(
                replaced,
                rng.choice(&symbols).copied().filter(|_| rng.u8(..4) > 0),
            );
        }
        taken += usize::from(agrees_with_the_full_parser(&String::from_iter(text)));
    }
    assert!(taken > 3000, "only {taken} texts were compared");
}
