//! A roll as data. `spec/command.md` lists the keys, which are promised. Keys that would be empty are left out.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Die, Outcome, Role, Roll, Term};
use crate::limits::descend;
use crate::value::Value;

fn entry<M: SerializeMap>(
    map: &mut M,
    key: &'static str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

fn list<M: SerializeMap>(
    map: &mut M,
    key: &'static str,
    items: impl Iterator<Item: Serialize>,
) -> Result<(), M::Error> {
    entry(
        map,
        key,
        Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty()),
    )
}

fn value<M: SerializeMap>(map: &mut M, value: Value<'_>) -> Result<(), M::Error> {
    map.serialize_entry("value", &value)?;
    entry(
        map,
        "exact",
        value
            .as_ratio()
            .filter(|&(_, den)| den != 1)
            .map(|(num, den)| format!("{num}/{den}")),
    )?;
    entry(map, "success", value.success())
}

impl Serialize for Roll {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        list(&mut map, "results", self.results())?;
        map.serialize_entry("dice", &self.faces().collect::<Vec<_>>())?;
        list(&mut map, "bag_values", self.bag_values())?;
        entry(&mut map, "supplied", self.is_supplied().then_some(true))?;
        map.end()
    }
}

impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name())?;
        value(&mut map, self.value())?;
        entry(&mut map, "total", self.total())?;
        map.serialize_entry("text", &super::Format::new().line(*self, false))?;
        entry(&mut map, "comment", self.comment())?;
        map.serialize_entry("term", &self.term())?;
        map.end()
    }
}

impl Serialize for Term<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind())?;
        entry(
            &mut map,
            "role",
            Some(self.role()).filter(|&role| role != Role::Value),
        )?;
        entry(&mut map, "operator", self.operator())?;
        map.serialize_entry("span", &[self.span().start, self.span().end])?;
        entry(&mut map, "file", self.file())?;
        entry(&mut map, "label", self.label())?;
        value(&mut map, self.value())?;
        list(&mut map, "dice", self.dice())?;
        descend(usize::MAX, || list(&mut map, "children", self.children()))?;
        map.end()
    }
}

impl Serialize for Die<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.id())?;
        map.serialize_entry("face", &self.face())?;
        value(&mut map, self.value())?;
        entry(&mut map, "parent", self.parent().map(|parent| parent.id()))?;
        let flags = [
            ("dropped", self.is_dropped()),
            ("rerolled", self.is_rerolled()),
            ("exploded", self.is_exploded()),
            ("compounded", self.is_compounded()),
            ("changed", self.is_changed()),
            ("success", self.is_success()),
            ("double", self.is_double()),
            ("failure", self.is_failure()),
            ("critical", self.is_critical()),
            ("fumble", self.is_fumble()),
            ("matched", self.is_matched()),
        ];
        flags
            .into_iter()
            .try_for_each(|(key, set)| entry(&mut map, key, set.then_some(true)))?;
        entry(&mut map, "paint", self.paint().map(crate::Color::name))?;
        map.end()
    }
}
