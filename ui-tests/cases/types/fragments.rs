//! Arguments of `macro_rules!` that would lose their grouping when the expansion repeats them.

use uobject::prelude::*;

macro_rules! declare {
    ($n:expr) => {
        #[ustruct]
        struct Length {
            #[uproperty]
            bytes: [u8; 2 * $n],
        }

        #[uenum]
        enum Tag {
            Split = 2 * $n,
            Grouped = 3 * ($n),
            Alone = $n,
        }

        #[ustruct]
        struct Value {
            #[uproperty(default = 2 * $n)]
            split: i32,
            #[uproperty(default = 2 * ($n))]
            grouped: i32,
        }
    };
}

declare!(64 - 63);

fn main() {}
