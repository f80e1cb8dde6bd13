//! Parsing, printing, ordering and rounding, by example.

use quantity_parser::{ParseError, Quantity};

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn prints_as_kubernetes_does() {
    for (text, printed) in [
        ("0", "0"),
        ("-0.0Gi", "0"),
        ("0.5Gi", "512Mi"),
        ("1024Mi", "1Gi"),
        ("1.1Gi", "1181116006400m"),
        ("0.9765625Ki", "1k"),
        ("1.953125Ki", "2000"),
        ("16Ei", "9223372036854775807"),
        (".5", "500m"),
        ("1.5", "1500m"),
        ("1.500", "1.500"),
        ("1000m", "1"),
        ("-20000", "-20k"),
        ("0.1n", "1n"),
        ("1e4", "10e3"),
        ("1E3", "1E3"),
        ("10e-1", "1"),
        ("1E", "1E"),
        ("1000E", "1e21"),
    ] {
        assert_eq!(quantity(text).to_string(), printed, "{text}");
    }
    assert_eq!(Quantity::binary(96 << 20).to_string(), "96Mi");
    assert_eq!(Quantity::binary(i64::MIN).to_string(), "-8Ei");
    assert_eq!(Quantity::from(2000).to_string(), "2k");
}

#[test]
fn names_what_is_wrong() {
    use ParseError::*;
    for (texts, error) in [
        (&["", "Mi", ".", "-", "--1", " 1", "٣"][..], MissingNumber),
        (&["1K", "1mi", "1MB", "1 Gi", "1 ", "1é"], UnknownSuffix),
        (&["1e3Mi", "1e", "1e+", "1e1.5", "1.2.3"], UnknownSuffix),
        (&["1e2147483648", "1e-99999999999"], ExponentOutOfRange),
    ] {
        for text in texts {
            assert_eq!(text.parse::<Quantity>(), Err(error), "{text}");
        }
    }
}

#[test]
fn orders_by_amount() {
    let rising = "-1e2147483647 -1Ki -1k -1n 0 1n 999m 1 1G 1Gi 9007199254740992 9007199254740993 \
                  8Ei 10E 1e40 11e39 1e2147483647";
    let rising: Vec<_> = rising.split(' ').map(quantity).collect();
    for (i, a) in rising.iter().enumerate() {
        for (j, b) in rising.iter().enumerate() {
            assert_eq!(a.cmp(b), i.cmp(&j), "{a} and {b}");
        }
    }
    assert_eq!(quantity("1Ki"), quantity("1.024k"));
}

#[test]
fn rounds_away_from_zero_and_saturates() {
    for (text, value, milli, rounded) in [
        ("0", 0, 0, "0"),
        ("1n", 1, 1, "1m"),
        ("-1500u", -1, -2, "-2m"),
        ("0.9999", 1, 1000, "1"),
        ("1Ki", 1024, 1_024_000, "1Ki"),
        ("1e99", i64::MAX, i128::MAX, "1e99"),
        ("-1e99", i64::MIN, i128::MIN, "-1e99"),
    ] {
        let parsed = quantity(text);
        assert_eq!((parsed.value(), parsed.milli_value()), (value, milli));
        assert_eq!(parsed.round_up_to_milli().to_string(), rounded);
        assert_eq!(parsed.is_negative(), value < 0);
        assert_eq!(parsed.is_zero(), value == 0);
    }
}

#[test]
fn takes_huge_exponents_and_digit_strings() {
    let (zeros, nines) = ("0".repeat(100_000), "9".repeat(100_000));
    for (text, same) in [
        ("1e-2147483648".to_owned(), "1n"),
        ("0e2147483647".to_owned(), "0"),
        (format!("{zeros}1"), "1"),
        (format!("1{zeros}e-100000"), "1"),
        (format!("0.{zeros}1e100001"), "1"),
        (format!("1.{zeros}1Ki"), "1024000000001n"),
        (format!("0.{nines}Ei"), "1Ei"),
        (format!("{nines}Ki"), "8Ei"),
        (nines, "1e100000"),
    ] {
        let parsed = quantity(&text);
        assert_eq!(parsed, quantity(same), "{same}");
        assert_eq!(quantity(&parsed.to_string()), parsed, "{same}");
    }
}
