//! Writes `memwarden.js`, its declarations and `memwarden_bg.wasm` for a wasm-bindgen module.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        bail!("usage: bindgen-js MODULE FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("memwarden")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate(folder)
}
