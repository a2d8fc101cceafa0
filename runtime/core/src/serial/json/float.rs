//! The strings that stand for floats that JSON has no number for.

/// A float type, as the formats spell it.
pub(crate) trait Float: Copy + std::str::FromStr {
    /// The string for a NaN or an infinity.
    fn special_text(self) -> String;
    fn from_special_text(text: &str) -> Option<Self>;
    fn finite(self) -> bool;
}

macro_rules! float {
    ($float:ident, $bits:ident, $quiet_nan:literal) => {
        impl Float for $float {
            fn special_text(self) -> String {
                match self.to_bits() {
                    _ if self == Self::INFINITY => "Infinity".to_owned(),
                    _ if self == Self::NEG_INFINITY => "-Infinity".to_owned(),
                    $quiet_nan => "NaN".to_owned(),
                    bits => format!("NaN:{bits:x}"),
                }
            }

            fn from_special_text(text: &str) -> Option<Self> {
                match text {
                    "Infinity" => Some(Self::INFINITY),
                    "-Infinity" => Some(Self::NEG_INFINITY),
                    "NaN" => Some(Self::from_bits($quiet_nan)),
                    _ => {
                        let bits = u64::from_str_radix(text.strip_prefix("NaN:")?, 16).ok()?;
                        // The bits of a NaN of the other width still mean NaN.
                        let exact = $bits::try_from(bits).map(Self::from_bits).ok();
                        exact.filter(|value| value.is_nan()).or(Some(Self::from_bits($quiet_nan)))
                    }
                }
            }

            fn finite(self) -> bool {
                self.is_finite()
            }
        }
    };
}

float!(f32, u32, 0x7fc0_0000);
float!(f64, u64, 0x7ff8_0000_0000_0000);
