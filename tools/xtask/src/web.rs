//! The npm package and the editor.

use anyhow::{Result, bail};

use crate::tools;

pub(crate) fn setup() -> Result<()> {
    tools::need(&[tools::NODE])
}

pub(crate) fn build() -> Result<()> {
    setup()
}

pub(crate) fn lint() -> Result<()> {
    setup()
}

pub(crate) fn test() -> Result<()> {
    tools::need(&[tools::CHROMIUM])
}

pub(crate) fn serve() -> Result<()> {
    bail!("there is no editor to serve yet")
}
