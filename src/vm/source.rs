//! Where a run's faces come from.

use super::faces::{FaceSource, Request};
use crate::dice::Faces;
use crate::error::Fault;
use crate::rng::{Batching, Generator};

pub(crate) enum Source<'a> {
    Generator(&'a mut Generator),
    Words(&'a mut dyn FnMut() -> u64),
    Faces(&'a mut dyn FaceSource),
}

/// A true generator has this many words rejected in a row less than once in 2^128 draws.
const MOST_REJECTED: u32 = 128;

impl Source<'_> {
    /// Draws `count` faces, in batches, and gives the index of each to `take`.
    #[inline]
    pub(super) fn draw(
        &mut self,
        faces: Faces<'_>,
        texts: &[Box<str>],
        count: u64,
        mut take: impl FnMut(u64),
    ) -> Result<(), Fault> {
        match self {
            _ if count == 0 => Ok(()),
            Self::Generator(generator) => batches(|| generator.word(), faces.sides(), count, take),
            Self::Words(words) => batches(words, faces.sides(), count, take),
            Self::Faces(source) => (0..count).try_for_each(|_| {
                let die = Request { faces, texts };
                take(die.find(&source.face(die).ok_or(Fault::FacesRanOut)?).ok_or(Fault::FaceNotOnDie)?);
                Ok(())
            }),
        }
    }

    pub(super) fn finish(&mut self) -> Result<(), Fault> {
        match self {
            Self::Faces(source) => source.finish().then_some(()).ok_or(Fault::FacesLeftOver),
            _ => Ok(()),
        }
    }
}

#[inline]
fn batches(mut words: impl FnMut() -> u64, sides: u64, mut count: u64, mut take: impl FnMut(u64)) -> Result<(), Fault> {
    let batching = Batching::new(sides);
    while count > 0 {
        let dice = count.min(batching.size.into()) as u32;
        let results = sides.wrapping_pow(dice);
        let mut tries = (0..MOST_REJECTED).map(|_| words());
        let mut word =
            tries.find(|word| batching.is_fair(word.wrapping_mul(results), dice)).ok_or(Fault::StuckGenerator)?;
        (0..dice).for_each(|_| take(batching.take(&mut word)));
        count -= u64::from(dice);
    }
    Ok(())
}
