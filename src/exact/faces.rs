//! One kind of die, with its faces in the order in which a method passes them.

use super::numbers::{Values, running_sums};
use super::weight::Weight;
use crate::arith::Scalar;

pub(super) struct OrderedFaces<W> {
    pub faces: Vec<(Scalar, W)>,
    /// The weight of the last k faces, for every k.
    tails: Vec<W>,
    passed: usize,
}

impl<W: Weight> OrderedFaces<W> {
    pub fn new(values: &Values<W>, falling: bool) -> Self {
        let mut faces = values.items.to_vec();
        faces.sort_unstable_by(|(a, _), (b, _)| match falling {
            true => b.compare(*a),
            false => a.compare(*b),
        });
        Self {
            tails: running_sums(faces.iter().rev().map(|(_, weight)| weight)),
            faces,
            passed: 0,
        }
    }

    /// The weight of the faces from `index` on.
    pub fn weight_from(&self, index: usize) -> &W {
        &self.tails[self.faces.len() - index]
    }

    /// The weight of the faces that are still to come.
    pub fn left(&self) -> &W {
        self.weight_from(self.passed)
    }

    pub fn next(&self) -> Option<Scalar> {
        self.faces.get(self.passed).map(|(face, _)| *face)
    }

    /// Passes the next face if it is this one, and tells whether it was.
    pub fn pass(&mut self, face: Scalar) -> bool {
        let is_next = self.next().is_some_and(|own| own.compare(face).is_eq());
        self.passed += usize::from(is_next);
        is_next
    }

    /// The weight of the face that was passed last.
    pub fn last_weight(&self) -> &W {
        &self.faces[self.passed - 1].1
    }
}
