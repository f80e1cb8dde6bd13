//! Standard output and standard error.

use std::borrow::Cow;
use std::io::{self, Write};

use annotate_snippets::{Group, Level, Renderer};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// Colour only on a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
    pub(crate) fn has_color(self) -> bool {
        let choice = match self {
            Self::Stdout => AutoStream::choice(&io::stdout()),
            Self::Stderr => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    pub(crate) fn renderer(self) -> Renderer {
        if self.has_color() {
            Renderer::styled()
        } else {
            Renderer::plain()
        }
    }

    pub(crate) fn write(self, text: &str) -> Result<()> {
        match self {
            Self::Stdout => print(text.as_bytes()),
            Self::Stderr => {
                say(text);
                Ok(())
            }
        }
    }
}

/// A reader that has left, such as `head`, is no error: the exit status is still the verdict.
pub(crate) fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("can't write to standard output"),
    }
}

/// If standard error is closed too, nobody is left to tell.
fn say(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn error(message: &str) {
    headline(Level::ERROR, message);
}

pub(crate) fn warning(message: &str) {
    headline(Level::WARNING, message);
}

pub(crate) fn note(message: &str) {
    headline(Level::NOTE, message);
}

fn headline(level: Level, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let group = Group::with_title(level.primary_title(lines.join("\n")));
    say(&(Stream::Stderr.renderer().render(&[group]) + "\n"));
}

/// Text from a file or its name, without anything that a terminal would obey.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && c != '\t';
    if text.contains(is_command) {
        text.replace(is_command, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// `1 error`, `2 errors`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}
