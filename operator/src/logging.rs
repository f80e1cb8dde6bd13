//! Structured logs on standard error, with zap's keys.
//!
//! Only this crate's events are written. Libraries log whole responses, a Secret's included, and
//! what they have to say reaches the log anyway as the error that they return.

use std::{
    fmt,
    io::{self, Write},
    panic,
};

use clap::ValueEnum;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Map, Value};
use tracing::{
    Event, Level, Subscriber, error,
    field::{Field, Visit},
    span::{Attributes, Id},
};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    layer::{Context, SubscriberExt},
    registry::LookupSpan,
};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Encoder {
    Json,
    Console,
}

pub(crate) fn init(level: Level, encoder: Encoder) {
    let subscriber = tracing_subscriber::registry()
        .with(Targets::new().with_target(env!("CARGO_CRATE_NAME"), level))
        .with(encoder);
    tracing::subscriber::set_global_default(subscriber).expect("logging is set up once");

    panic::set_hook(Box::new(|panic| {
        // A formatted message can quote any value, so only a literal one is shown.
        let cause = panic.payload().downcast_ref::<&str>().copied();
        error!(
            at = panic.location().map(ToString::to_string),
            cause, "panic"
        );
    }));
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Encoder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut fields = Fields::default();
        for span in context
            .event_scope(event)
            .into_iter()
            .flat_map(|scope| scope.from_root())
        {
            if let Some(Fields(inherited)) = span.extensions().get() {
                fields.0.extend(inherited.clone());
            }
        }
        event.record(&mut fields);
        let line = self.encode(Timestamp::now(), *event.metadata().level(), fields);
        // A closed log is no reason to stop working.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Encoder {
    fn encode(self, time: Timestamp, level: Level, Fields(mut fields): Fields) -> String {
        let message = fields.remove("message").unwrap_or_else(|| "".into());
        match self {
            Self::Json => {
                let level = level.as_str().to_ascii_lowercase();
                let rest: String = fields
                    .into_iter()
                    .map(|(key, value)| format!(",{}:{value}", Value::from(key)))
                    .collect();
                let line =
                    format!(r#"{{"level":"{level}","ts":"{time:.3}","msg":{message}{rest}}}"#);
                escape_controls(&line) + "\n"
            }
            Self::Console => {
                let message = escape_controls(message.as_str().unwrap_or_default());
                let fields = escape_controls(&Value::Object(fields).to_string());
                format!("{time:.3}\t{level}\t{message}\t{fields}\n")
            }
        }
    }
}

/// Escapes as JSON does, but also DEL and the C1 codes, which terminals obey.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        if character.is_control() {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().to_owned(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field, format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn line(encoder: Encoder, fields: Value) -> String {
        let Value::Object(fields) = fields else {
            panic!("fields are an object")
        };
        encoder.encode(Timestamp::UNIX_EPOCH, Level::INFO, Fields(fields))
    }

    #[test]
    fn both_encoders_can_be_searched_for_a_name() {
        let fields = json!({"message": "reconciled", "name": "cache"});
        assert_eq!(
            line(Encoder::Json, fields.clone()),
            "{\"level\":\"info\",\"ts\":\"1970-01-01T00:00:00.000Z\",\"msg\":\"reconciled\",\"name\":\"cache\"}\n"
        );
        assert_eq!(
            line(Encoder::Console, fields),
            "1970-01-01T00:00:00.000Z\tINFO\treconciled\t{\"name\":\"cache\"}\n"
        );
    }

    #[test]
    fn control_characters_stay_text() {
        let text = "a\nb\u{1b}[2J\u{9b}\u{7f}\"";
        let fields = json!({"message": text, "name": text});
        for encoder in [Encoder::Json, Encoder::Console] {
            let line = line(encoder, fields.clone()).replace('\t', "");
            assert_eq!(line.matches(char::is_control).collect::<String>(), "\n");
        }
        let parsed: Value = serde_json::from_str(&line(Encoder::Json, fields)).unwrap();
        assert_eq!(parsed["name"], text);
    }
}
