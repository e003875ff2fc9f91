//! What a kernel gives back.

/// A pool's value, and what it took.
#[derive(Clone, Copy)]
pub(crate) struct KernelRoll {
    pub value: i64,
    /// Faces drawn after the first dice.
    pub extra: u32,
    /// Dice before and after keeping.
    pub dice: u32,
    pub kept: u32,
}
