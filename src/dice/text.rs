//! Several text dice as one small value, so that a run need not allocate a string for them.

use crate::arith::{Form, Scalar};

/// The faces of text dice as one value: digits from 1 in base `texts + 1`, the first die lowest.
pub(crate) fn join(
    faces: impl DoubleEndedIterator<Item = Scalar> + ExactSizeIterator,
    texts: usize,
) -> Scalar {
    let count = faces.len();
    let digit = |face: Scalar| face.words().0 as u64 + 1;
    let base = texts as u64 + 1;
    // Judged by the count alone, so that the same dice in another order are packed too.
    let values = u32::try_from(count).map(|count| base.checked_pow(count));
    if !matches!(values, Ok(Some(_))) {
        return Scalar::many(count as u64);
    }
    let packed = faces
        .rev()
        .fold(0, |packed, face| packed * base + digit(face));
    if count == 1 {
        Scalar::text(packed as usize - 1)
    } else {
        Scalar::joined(packed)
    }
}

/// The indices of the texts in a value that [`join`] made.
pub(crate) fn split(value: Scalar, texts: usize) -> impl Iterator<Item = usize> {
    let base = texts as u64 + 1;
    let packed = match value.form() {
        Form::Text(index) => index as u64 + 1,
        Form::Joined(packed) => packed,
        Form::Ratio(..) | Form::Float(_) | Form::Many(_) => 0,
    };
    std::iter::successors(Some(packed), move |rest| Some(rest / base))
        .take_while(|&rest| rest > 0)
        .map(move |rest| (rest % base) as usize - 1)
}
