//! Seeded quantities, checked against what Kubernetes' own parser makes of them.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use fastrand::Rng;
use quantity_parser::Quantity;

const POD: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "oracle"},
    "spec": {"containers": [{"name": "oracle", "image": "oracle"}]}}"#;

/// Has kubectl print each text as a limit, one a line and in order. It needs no cluster.
fn set_limits(texts: &[String]) -> Output {
    let limits = texts.iter().enumerate();
    let limits: Vec<_> = limits.map(|(i, text)| format!("r{i:05}={text}")).collect();
    let mut kubectl = Command::new("kubectl")
        .args(["set", "resources", "--local", "--filename=-"])
        .arg(format!("--limits={}", limits.join(",")))
        .arg(
            "--output=go-template={{range .spec.containers}}{{range .resources.limits}}\
             {{println .}}{{end}}{{end}}",
        )
        .env("KUBECONFIG", "/dev/null")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("kubectl must be on the PATH; `cargo xtask test` installs it");
    // kubectl refuses a bad limit before it reads its input, which closes the pipe.
    let _ = kubectl.stdin.take().unwrap().write_all(POD.as_bytes());
    kubectl.wait_with_output().unwrap()
}

/// Digits with many zeros and binary fractions, where the canonical form has its corners.
fn digits(rng: &mut Rng) -> String {
    let pieces = ["0", "000", "5", "25", "125", "1024", "999", "1", "7", "8"];
    let count = rng.choice([1, 1, 1, 2, 2, 3, 5, 8]).unwrap();
    (0..count).map(|_| rng.choice(pieces).unwrap()).collect()
}

fn random_text(rng: &mut Rng) -> String {
    let sign = rng.choice(["", "", "", "", "-", "+"]).unwrap();
    let number = match rng.u8(..10) {
        0..4 => digits(rng),
        4 => format!("{}.", digits(rng)),
        5 => format!(".{}", digits(rng)),
        _ => format!("{}.{}", digits(rng), digits(rng)),
    };
    let suffix = match rng.u8(..5) {
        0 => format!("{}{}", rng.choice(['e', 'E']).unwrap(), rng.i8(-25..20)),
        1 | 2 => format!("{}i", rng.choice(['K', 'M', 'G', 'T', 'P', 'E']).unwrap()),
        _ => {
            let suffixes = ["n", "u", "m", "", "", "k", "M", "G", "T", "P", "E"];
            rng.choice(suffixes).unwrap().to_owned()
        }
    };
    format!("{sign}{number}{suffix}")
}

#[test]
fn prints_what_kubectl_prints() {
    // From here on Kubernetes has no decimal suffix, and loses the value.
    let too_large = 10i128.pow(24);
    for seed in 0..3 {
        let mut rng = Rng::with_seed(seed);
        let texts: Vec<_> = std::iter::repeat_with(|| random_text(&mut rng))
            .filter(|text| {
                let quantity: Quantity = text.parse().unwrap();
                (1 - too_large..too_large).contains(&quantity.milli_value())
            })
            .take(3000)
            .collect();
        let output = set_limits(&texts);
        assert!(output.status.success(), "{output:?}");
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(printed.lines().count(), texts.len());
        for (text, expected) in texts.iter().zip(printed.lines()) {
            let quantity: Quantity = text.parse().unwrap();
            assert_eq!(quantity.to_string(), expected, "{text}");
            assert_eq!(expected.parse(), Ok(quantity), "{text}");
        }
    }
}

#[test]
fn refuses_what_kubectl_refuses() {
    for text in ["1K", "1MB", "1e3Mi", "1e1.5", "1.2.3", "1 Gi", "0x10"] {
        let refusal = String::from_utf8(set_limits(&[text.to_owned()]).stderr).unwrap();
        assert!(refusal.contains("quantit"), "{text}: {refusal}");
        assert!(text.parse::<Quantity>().is_err(), "{text}");
    }
}
