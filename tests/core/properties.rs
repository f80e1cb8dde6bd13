//! Properties over seeded random JSON, steered by the schema so that it reaches every rule.

use fastrand::Rng;
use memwarden_core::{
    Cache, ChildKind, HealthCheck, Kind, Settings, admit, apply_defaults, memory_budget,
};
use serde_json::{Value, json};

use crate::common::{cases, yaml};

const SCALARS: &str = r#"[null, true, false, 0, 1, -1, 3, 64, 2.0, 0.5, 1.0e300, 2147483647, -2147483648, 9223372036854775807,
  -9223372036854775808, 18446744073709551615, "", " ", "é\n\e", "3", "true", "cpu", "memory", "50%", "30s", "99999999999999999999s", 1m, 512k, 1Gi,
  -8Ei, 1e999999999, 10.0.0.0/8, "::/0", a.b/c, "memcached:1.6.18", hugepages-0, "-", "--", "-é", -o, -l, -L, -I, -m, -t, -Z, -n, "-f1e99",
  "-m-1", "-n2147483647", "-t2147483647", "-oslab_chunk_max=4294967295", "-oslab_sizes=9223372036854775807-9", "-ohashpower=32",
  "-oext_path=/a:2147483647p", "-oext_path=::,ext_page_size=0", "-l[", "-lnotls:proto[]:tag_", "-m=é", [], {}, [[]], {a: {}}]"#;

struct Generator {
    rng: Rng,
    scalars: Vec<Value>,
}

impl Generator {
    fn scalar(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        let fitting: Vec<_> = self.scalars.iter().filter(|value| fits(value)).collect();
        self.rng.choice(fitting).cloned().unwrap_or_default()
    }

    fn value(&mut self, schema: &Value) -> Value {
        let choices = schema
            .get("enum")
            .or(schema.get("x-suggestions"))
            .and_then(Value::as_array);
        match (schema["type"].as_str(), choices) {
            _ if self.rng.u8(..16) == 0 => self.scalar(|_| true),
            (_, Some(choices)) => self.rng.choice(choices).unwrap().clone(),
            (Some("boolean"), _) => (self.rng.u8(..4) > 0).into(),
            (Some("integer"), _) => self.scalar(Value::is_number),
            (Some("array"), _) => (0..self.rng.u8(..4))
                .map(|_| self.value(&schema["items"]))
                .collect(),
            (Some("object"), _) => self.object(schema),
            _ => self.scalar(Value::is_string),
        }
    }

    fn object(&mut self, schema: &Value) -> Value {
        let mut object = json!({});
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            if name == "enabled" || self.rng.u8(..5) < 2 {
                object[name] = self.value(field);
            }
        }
        while schema["additionalProperties"].is_object() && self.rng.bool() {
            let key = self.scalar(Value::is_string);
            object[key.as_str().unwrap()] = self.value(&schema["additionalProperties"]);
        }
        object
    }
}

fn resources(seed: u64, count: usize) -> impl Iterator<Item = Value> {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        scalars: yaml(SCALARS).as_array().unwrap().clone(),
    };
    let schemas: Vec<_> = Kind::ALL.iter().map(|kind| kind.schema()).collect();
    (0..count).map(move |index| {
        let which = usize::from(index % 5 == 0);
        let (kind, fields) = (Kind::ALL[which], &schemas[which]["properties"]);
        let metadata = if index % 3 == 0 { generator.value(&fields["metadata"]) } else { json!({"name": "cache"}) };
        json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata, "spec": generator.value(&fields["spec"])})
    })
}

#[test]
fn defaulting_is_idempotent() {
    for mut object in resources(1, 1000) {
        let before = object.clone();
        assert_eq!(
            apply_defaults(&mut object, None),
            object != before,
            "{before}"
        );
        let once = object.clone();
        assert!(
            !apply_defaults(&mut object, None) && object == once,
            "{before}"
        );
    }
}

fn keeps(before: &Value, after: &Value) -> bool {
    match before {
        Value::Object(fields) => {
            after.is_object() && fields.iter().all(|(key, value)| keeps(value, &after[key]))
        }
        _ => before == after || [json!(null), json!(""), json!([])].contains(before),
    }
}

#[test]
fn defaulting_never_changes_a_non_empty_value() {
    for before in resources(2, 1000) {
        let mut after = before.clone();
        apply_defaults(&mut after, None);
        assert!(keeps(&before, &after), "{before}\n{after}");
    }
}

#[test]
fn no_json_makes_the_core_panic() {
    let guardrails = "{allowedRegistries: [a.example], requirePinnedImages: true, maxReplicas: 2, maxTotalMemory: 1Gi,
        requireTls: true, requireNetworkPolicy: true, requireMemoryLimit: true}";
    let settings = Settings::from_value(&json!({"guardrails": yaml(guardrails)})).unwrap();
    let mut old = Value::Null;
    for object in resources(3, 2000).chain(yaml(SCALARS).as_array().unwrap().clone()) {
        for finding in admit(&mut object.clone(), Some(&old), &settings).findings {
            assert!(
                !finding.message.contains(char::is_control),
                "{:?}",
                finding.message
            );
            assert!(
                finding.message.starts_with(&finding.path.to_string()) && !finding.help.is_empty()
            );
            finding
                .fixes
                .iter()
                .flat_map(|fix| &fix.edits)
                .for_each(|edit| edit.apply(&mut object.clone()));
        }
        let cache = Cache::new(&object, &settings);
        for &kind in ChildKind::ALL {
            cache.child(kind, None);
        }
        let _ = (
            HealthCheck::new(&object, &settings),
            memory_budget(&object),
            Settings::from_value(&object["spec"]),
        );
        old = object;
    }
}

#[test]
fn an_update_that_leaves_the_spec_alone_is_always_allowed() {
    for mut old in resources(4, 500).chain(cases().into_iter().map(|(object, _)| object)) {
        old["metadata"] = json!({"name": "cache", "finalizers": ["example.com/hold"]});
        let mut new = old.clone();
        new["metadata"] = json!({"name": "cache", "labels": {"team": "shop"}});
        assert_eq!(
            admit(&mut new, Some(&old), &Settings::default()).refusal(),
            None
        );
    }
}

#[test]
fn a_safe_fix_removes_its_finding() {
    let mut fixed = 0;
    for object in resources(5, 1500) {
        let findings =
            |object: &Value| admit(&mut object.clone(), None, &Settings::default()).findings;
        let before = findings(&object);
        for (finding, fix) in before
            .iter()
            .flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)))
        {
            if fix.safe {
                let mut changed = object.clone();
                fix.edits.iter().for_each(|edit| edit.apply(&mut changed));
                assert!(
                    !findings(&changed).contains(finding),
                    "{finding:?} in {object}"
                );
                fixed += 1;
            }
        }
    }
    assert!(fixed > 50, "only {fixed} fixes were tried");
}
