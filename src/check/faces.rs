//! Dice with listed faces.

use std::sync::Arc;

use super::checker::{Checked, Checker};
use super::operands::check_range;
use crate::arith::Compare;
use crate::dice::{DieSpec, FaceList, Interval, Operand};
use crate::error::{Error, Span};
use crate::limits::Limit;
use crate::source::SourceMap;
use crate::syntax::tree::{Expr, Kind, Member};

const HINT: &str = r#"list faces as in `d{1,1,2,5}`, `d{-2..2}` or `d{"hit","miss"}`"#;

pub(super) fn listed_die<'a>(
    checker: &mut Checker<'a>,
    members: &[Member<'a>],
    span: Span,
) -> Checked<DieSpec> {
    let mut runs = Vec::new();
    let mut texts = 0;
    for member in members {
        runs.push(match *member {
            Member::Is(Compare::Eq, face) => match face.kind {
                Kind::Text(text) => {
                    texts += 1;
                    let (index, _) = checker.text(text).words();
                    (index, index)
                }
                _ => numbers(checker.source, face, face)?,
            },
            Member::Between(low, high) => numbers(checker.source, low, high)?,
            Member::Is(_, bound) => {
                let message = "a face cannot be a comparison";
                return Err(Error::syntax(bound.span, message, HINT));
            }
        });
    }
    checker.overhead += runs.len();
    let lengths = (runs.iter()).map(|(low, high)| high.abs_diff(*low).saturating_add(1));
    let faces = lengths.fold(0, u64::saturating_add);
    let allowed = checker.settings.limits.allow(Limit::Faces, faces);
    allowed.map_err(|limit| checker.fault(limit, span))?;
    if let (&[(first, _)], 0) = (&runs[..], texts) {
        let sides = Operand::int(faces as i64);
        return Ok(DieSpec::Range { first, sides });
    }
    if texts != 0 && texts != runs.len() {
        let message = "a die cannot mix texts and numbers";
        return Err(Error::invalid(
            span,
            message,
            "put the numbers in quotes too",
        ));
    }
    Ok(DieSpec::Listed(Arc::new(FaceList::new(runs, texts > 0))))
}

fn numbers(source: &SourceMap, low: &Expr<'_>, high: &Expr<'_>) -> Checked<Interval> {
    check_range(source, low, high)?;
    low.written().zip(high.written()).ok_or_else(|| {
        let message = "a face is a written whole number or a text";
        Error::invalid(low.span.to(high.span), message, HINT)
    })
}
