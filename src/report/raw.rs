//! Reading and comparing JSON where it lies. A parsed tree takes 20 times the room of its text.
//!
//! Another program may have read a record and written it again. That changes spacing, escapes, the
//! order of keys and the spelling of numbers, and JavaScript rounds whole numbers past 2^53.

use std::hash::{BuildHasher, Hash, RandomState};
use std::{fmt, io};

use serde::Serialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::platform::descend;

/// The elements of an array, one at a time; `None` if it is no array.
pub(super) fn elements(array: &RawValue) -> Option<impl Iterator<Item = &RawValue>> {
    let mut rest = array.get().strip_prefix('[')?;
    Some(std::iter::from_fn(move || {
        // The array was checked when it was read, so only its closing bracket fails to parse.
        let mut stream = Deserializer::from_str(rest).into_iter();
        let element = stream.next()?.ok()?;
        rest = rest[stream.byte_offset()..].trim_start();
        rest = rest.strip_prefix(',').unwrap_or(rest);
        Some(element)
    }))
}

/// A whole number, which may be spelled as a float, such as `2.0`, while floats are exact.
pub(super) fn whole<T: TryFrom<i128>>(number: &str) -> Option<T> {
    let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < 2_f64.powi(53);
    let from_float = || Some(number.parse().ok().filter(is_exact)? as i128);
    number.parse().ok().or_else(from_float)?.try_into().ok()
}

/// Whether a number is past 2^53, and spelled as it would be after passing through a float.
pub(super) fn may_be_rounded(number: &RawValue) -> bool {
    let text = number.get();
    let is_whole_float = |float: f64| match text.parse::<i128>() {
        Ok(whole) => whole == float as i128 || text == float.to_string(),
        Err(_) => true,
    };
    (text.parse::<f64>()).is_ok_and(|float| float.abs() >= 2_f64.powi(53) && is_whole_float(float))
}

/// The start of `value` as JSON: all of it, if that is at most `most` bytes.
pub(super) fn written(value: &impl Serialize, most: usize) -> Vec<u8> {
    struct Capped(Vec<u8>, usize);

    impl io::Write for Capped {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let taken = bytes.len().min(self.1 - self.0.len());
            self.0.extend(&bytes[..taken]);
            Ok(taken)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut out = Capped(Vec::new(), most);
    // It fails only at the cap.
    let _ = serde_json::to_writer(&mut out, value);
    out.0
}

/// Hashes JSON so that all spellings of the same data agree. Its keys are random, so nobody can
/// prepare two texts that collide.
pub(super) struct Digester {
    keys: RandomState,
    most_depth: usize,
}

impl Digester {
    pub fn new(most_depth: usize) -> Self {
        Self {
            keys: RandomState::new(),
            most_depth,
        }
    }

    /// Whether `recorded` is `found`, as that is or as it comes out of JavaScript.
    pub fn agree(&self, recorded: &[u8], found: &[u8]) -> bool {
        if recorded == found {
            return true;
        }
        let digest = |json, rounds| self.digest(json, rounds, &mut |_| {});
        digest(recorded, false).is_some_and(|recorded| {
            Some(recorded) == digest(found, false) || Some(recorded) == digest(found, true)
        })
    }

    /// `None` if the text is no JSON, or too deep. With `rounds`, each number counts as the nearest
    /// float. `on_face` gets the digest of each value whose key is `face`.
    pub fn digest(&self, json: &[u8], rounds: bool, on_face: &mut dyn FnMut(u64)) -> Option<u64> {
        let mut deserializer = Deserializer::from_slice(json);
        deserializer.disable_recursion_limit();
        let mut digest = Digest {
            digester: self,
            rounds,
            on_face,
            face_key: self.keys.hash_one(("text", "face")),
            depth: 0,
        };
        digest.deserialize(&mut deserializer).ok()
    }
}

struct Digest<'a> {
    digester: &'a Digester,
    rounds: bool,
    on_face: &'a mut dyn FnMut(u64),
    face_key: u64,
    depth: usize,
}

impl Digest<'_> {
    fn hash(&self, kind: &str, data: impl Hash) -> u64 {
        self.digester.keys.hash_one((kind, data))
    }

    fn whole(&self, whole: i128) -> u64 {
        let float = whole as f64;
        // JavaScript writes a large float's shortest digits, and pads them with zeros.
        let is_float = float as i128 == whole || float.to_string() == whole.to_string();
        if self.rounds || is_float {
            self.hash("float", float.to_bits())
        } else {
            self.hash("whole", whole)
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Digest<'_> {
    type Value = u64;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<u64, D::Error> {
        if self.depth > self.digester.most_depth {
            return Err(de::Error::custom("too deep"));
        }
        self.depth += 1;
        let digest = descend(self.depth, || deserializer.deserialize_any(&mut *self));
        self.depth -= 1;
        digest
    }
}

impl<'de> Visitor<'de> for &mut Digest<'_> {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<u64, E> {
        Ok(self.hash("null", ()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<u64, E> {
        Ok(self.hash("truth", truth))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<u64, E> {
        Ok(self.whole(whole.into()))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<u64, E> {
        Ok(self.whole(whole.into()))
    }

    fn visit_f64<E>(self, float: f64) -> Result<u64, E> {
        Ok(self.hash("float", float.to_bits()))
    }

    fn visit_str<E>(self, text: &str) -> Result<u64, E> {
        Ok(self.hash("text", text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<u64, A::Error> {
        let mut digest = self.hash("array", ());
        while let Some(element) = array.next_element_seed(&mut *self)? {
            digest = self.hash("element", (digest, element));
        }
        Ok(digest)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<u64, A::Error> {
        // A sum does not depend on the order of the keys.
        let mut sum = 0_u64;
        while let Some(key) = object.next_key_seed(&mut *self)? {
            let value = object.next_value_seed(&mut *self)?;
            if key == self.face_key {
                (self.on_face)(value);
            }
            sum = sum.wrapping_add(self.hash("entry", (key, value)));
        }
        Ok(self.hash("object", sum))
    }
}
