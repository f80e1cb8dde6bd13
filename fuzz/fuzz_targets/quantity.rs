#![no_main]

use quantity_parser::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let quantities: Vec<Quantity> = text
        .split('\n')
        .filter_map(|line| line.parse().ok())
        .collect();
    for quantity in &quantities {
        let printed = quantity.to_string();
        let again: Quantity = printed.parse().expect("what is printed can be parsed");
        assert_eq!(again, *quantity, "{printed}");
        assert_eq!(quantity.is_zero(), quantity.milli_value() == 0);
        assert_eq!(
            quantity.round_up_to_milli().milli_value(),
            quantity.milli_value()
        );
    }
    for [a, b] in quantities.array_windows() {
        assert_eq!(a.cmp(b), b.cmp(a).reverse());
        assert!(a > b || (a.value() <= b.value() && a.milli_value() <= b.milli_value()));
    }
});
