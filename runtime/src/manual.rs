//! The pages of the manual, included so that the tests compile their code.
