//! The colours of `paint`.

/// A colour that `paint` gives to dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Color {
    Black,
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
    White,
}

impl Color {
    pub(crate) const ALL: [Self; 8] = [
        Self::Black,
        Self::Red,
        Self::Green,
        Self::Yellow,
        Self::Blue,
        Self::Magenta,
        Self::Cyan,
        Self::White,
    ];

    /// The colour as `paint` spells it.
    pub const fn name(self) -> &'static str {
        [
            "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
        ][self as usize]
    }
}
