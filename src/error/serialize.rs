//! Errors and warnings as data. `spec/command.md` lists the keys, which are promised.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Error, Warning};
use crate::serialize::entry_if_any;

fn serialize<S: Serializer>(
    serializer: S,
    error: &Error,
    has_kind: bool,
    message: &dyn Display,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    entry_if_any(&mut map, "kind", has_kind.then(|| error.kind().name()))?;
    map.serialize_entry("message", &message.to_string())?;
    map.serialize_entry("span", &[error.span().start, error.span().end])?;
    entry_if_any(&mut map, "hint", error.hint().map(|hint| hint.to_string()))?;
    if let Some(location) = error.location() {
        map.serialize_entry("file", location.file())?;
        map.serialize_entry("line", &location.line())?;
        map.serialize_entry("column", &location.column())?;
    }
    map.end()
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(serializer, self, true, self)
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(serializer, &self.error, self.failing.is_some(), self)
    }
}
