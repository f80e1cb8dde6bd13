//! Seeded resources: valid ones put together from pools, and those with one slip.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use memwarden_core::Kind;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Pools {
    parts: BTreeMap<String, Vec<Value>>,
    integers: Vec<Value>,
    quantities: Vec<Value>,
    texts: Vec<String>,
    flags: Vec<Flag>,
    options: Vec<String>,
    strays: Vec<String>,
}

#[derive(Deserialize)]
struct Flag(char, String, #[serde(default)] Vec<String>);

pub(crate) struct Generator {
    rng: Rng,
    pools: Pools,
    schema: Value,
    image: String,
}

fn pick<T: Clone>(rng: &mut Rng, pool: &[T]) -> T {
    rng.choice(pool).unwrap().clone()
}

fn place<'v>(spec: &'v mut Value, dotted: &str) -> &'v mut Value {
    dotted.split('.').fold(spec, |value, key| &mut value[key])
}

pub(crate) fn cache(name: &str, spec: Value) -> Value {
    json!({"apiVersion": Kind::Memcached.api_version(), "kind": "Memcached", "metadata": {"name": name}, "spec": spec})
}

impl Generator {
    pub(crate) fn new(seed: u64, image: String) -> Generator {
        let pools = testbed::yaml(include_str!("pools.yaml")).remove(0);
        let schema = Kind::Memcached.schema()["properties"]["spec"].take();
        Generator {
            rng: Rng::with_seed(seed),
            pools: serde_json::from_value(pools).unwrap(),
            schema,
            image,
        }
    }

    pub(crate) fn resource(&mut self) -> Value {
        let mut spec = json!({});
        for (part, values) in &self.pools.parts {
            if self.rng.u8(..6) == 0 {
                *place(&mut spec, part) = pick(&mut self.rng, values);
            }
        }
        if spec["autoscaling"]["enabled"] == true {
            spec.as_object_mut().unwrap().remove("replicas");
            spec["resources"]["requests"]["cpu"] = "1m".into();
        }

        let mut name = "cache".to_owned();
        match self.rng.u8(..100) {
            0..50 => self.slip(&mut spec, &self.schema.clone()),
            50..85 => {
                spec["memcached"]["extraArgs"] = (0..self.rng.u8(1..3))
                    .flat_map(|_| self.argument())
                    .collect()
            }
            85..88 => name = pick(&mut self.rng, &self.pools.texts),
            _ => {}
        }
        // A slip may have changed the repository. The tag stays that of the memcached that will run.
        let repository = spec["image"].as_str().unwrap_or("memcached");
        spec["image"] = self.image.replace("memcached", repository).into();
        cache(&name, spec)
    }

    /// Every resource that has one part alone.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Value> {
        self.pools.parts.iter().flat_map(|(part, values)| {
            values.iter().map(move |value| {
                let mut spec = json!({});
                *place(&mut spec, part) = value.clone();
                spec
            })
        })
    }

    /// Changes, adds, repeats or removes one thing at or below `value`.
    fn slip(&mut self, value: &mut Value, schema: &Value) {
        let roll = self.rng.u8(..10);
        match (schema["type"].as_str(), &mut *value) {
            (Some("array"), Value::Array(items)) if !items.is_empty() => {
                let index = self.rng.usize(..items.len());
                match roll {
                    0 => items.push(items[index].clone()),
                    1 => items.clear(),
                    _ => self.slip(&mut items[index], &schema["items"]),
                }
            }
            (Some("array"), _) => {
                *value = json!([null]);
                self.slip(&mut value[0], &schema["items"]);
            }
            (Some("object"), Value::Object(fields)) => {
                // Large sections have more to get wrong.
                let weighted = fields
                    .iter()
                    .flat_map(|(key, value)| vec![key.clone(); 1 + value.to_string().len() / 40]);
                let present = self.rng.choice(weighted.collect::<Vec<_>>());
                let key = match (present, schema["properties"].as_object()) {
                    (Some(key), _) if roll == 0 => return drop(fields.remove(&key)),
                    (Some(key), Some(_)) if roll > 1 => key,
                    (Some(key), None) if roll > 5 => key,
                    (_, Some(known)) => self.rng.choice(known.keys()).unwrap().clone(),
                    (_, None) => pick(&mut self.rng, &self.pools.texts),
                };
                let field = schema["properties"]
                    .get(&key)
                    .unwrap_or(&schema["additionalProperties"]);
                self.slip(fields.entry(key).or_insert(Value::Null), field);
            }
            (Some("object"), _) => {
                *value = json!({});
                self.slip(value, schema);
            }
            (Some("boolean"), _) => *value = (*value != true).into(),
            (None, _) if schema["pattern"].is_string() => {
                *value = pick(&mut self.rng, &self.pools.quantities)
            }
            (Some("integer"), _) => *value = pick(&mut self.rng, &self.pools.integers),
            (None, _) if roll < 5 => *value = pick(&mut self.rng, &self.pools.integers),
            _ => {
                let known = schema["x-suggestions"].as_array().filter(|_| roll < 7);
                *value = match known {
                    Some(known) => pick(&mut self.rng, known),
                    None => pick(&mut self.rng, &self.pools.texts).into(),
                };
            }
        }
    }

    /// One flag, in one of the spellings that people use.
    fn argument(&mut self) -> Vec<String> {
        let (letter, name, value) = match self.rng.u8(..20) {
            0 => return vec![pick(&mut self.rng, &self.pools.strays)],
            1..10 => (
                'o',
                "extended",
                Some(pick(&mut self.rng, &self.pools.options)),
            ),
            _ => {
                let Flag(letter, name, values) = self.rng.choice(&self.pools.flags).unwrap();
                (*letter, name.as_str(), self.rng.choice(values).cloned())
            }
        };
        let abbreviation = &name[..self.rng.usize(1..=name.len())];
        let flag = match self.rng.u8(..8) {
            0 | 1 => format!("--{name}"),
            2 => format!("--{abbreviation}"),
            3 => format!("-M{letter}"),
            _ => format!("-{letter}"),
        };
        match (value, self.rng.u8(..10)) {
            (None, _) => vec![flag],
            (Some(value), 0) => vec![format!("{flag} {value}")],
            (Some(value), 1..4) if flag.starts_with("--") => vec![format!("{flag}={value}")],
            (Some(value), 1..4) => vec![flag + &value],
            (Some(value), _) => vec![flag, value],
        }
    }
}

/// The paths of the fields in `schema` that `value` has, or without a value all of them.
fn fields(schema: &Value, value: Option<&Value>, path: &str, found: &mut BTreeSet<String>) {
    found.insert(path.to_owned());
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        if value.is_none_or(|value| value.get(name).is_some()) {
            fields(
                field,
                value.map(|value| &value[name]),
                &format!("{path}.{name}"),
                found,
            );
        }
    }
    match value {
        None if schema["items"].is_object() => fields(&schema["items"], None, path, found),
        Some(Value::Array(items)) => items
            .iter()
            .for_each(|item| fields(&schema["items"], Some(item), path, found)),
        _ => {}
    }
}

#[test]
fn the_pools_cover_every_field() {
    let generator = Generator::new(0, String::new());
    let (mut all, mut covered) = (BTreeSet::new(), BTreeSet::new());
    fields(&generator.schema, None, "", &mut all);
    generator
        .parts()
        .for_each(|spec| fields(&generator.schema, Some(&spec), "", &mut covered));
    // The first two have generators of their own. No claim is valid, so those come from slips alone.
    let elsewhere = |path: &&String| {
        [".image", ".memcached.extraArgs"].contains(&path.as_str()) || path.contains(".claims.")
    };
    assert_eq!(
        all.difference(&covered)
            .filter(|path| !elsewhere(path))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}
