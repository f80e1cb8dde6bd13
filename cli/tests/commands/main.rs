//! The built binary, run as a user runs it.

mod check;
mod fix;
mod kubectl;
mod print;
mod sandbox;
