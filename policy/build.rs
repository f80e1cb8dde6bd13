//! Turns `metadata.yml` into the JSON that the module embeds, as `kwctl annotate` would.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=metadata.yml");
    let mut metadata: Map<String, Value> = yaml_serde::from_slice(&fs::read("metadata.yml")?)?;
    metadata.insert("protocolVersion".into(), "v1".into());

    let output = Path::new(&env::var("OUT_DIR")?).join("metadata.json");
    Ok(fs::write(output, serde_json::to_vec(&metadata)?)?)
}
