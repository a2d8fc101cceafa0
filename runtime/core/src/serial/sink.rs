//! Where a value in the document model is written.

use super::layout::Filter;
use crate::reflect::ValueRef;

/// Receives a [`Node`](super::node::Node) piece by piece, with no tree in between.
pub(crate) trait Sink {
    /// How many bytes have been written.
    fn written(&self) -> usize;
    fn reserve(&mut self, more: usize);

    /// Writes all of `value` if it has a quicker way than piece by piece, and if the value nests no
    /// more than `levels_left` deep.
    fn whole(&mut self, _value: ValueRef<'_>, _filter: Filter, _levels_left: usize) -> bool {
        false
    }

    fn null(&mut self);
    fn bool(&mut self, value: bool);
    fn int(&mut self, value: i64);
    fn uint(&mut self, value: u64);
    fn f32(&mut self, value: f32);
    fn f64(&mut self, value: f64);
    /// A number in JSON's syntax.
    fn number(&mut self, text: &str);
    fn str(&mut self, text: &str);
    fn object(&mut self, index: u32);
    fn import(&mut self, path: &str);

    fn begin_list(&mut self);
    /// Comes before each element of a list.
    fn item(&mut self);
    fn end_list(&mut self);

    fn begin_record(&mut self);
    /// Comes before each value of a record.
    fn key(&mut self, key: &str);
    fn end_record(&mut self);
}

/// Makes room for a long list once a sample of its items shows how large they are, which saves
/// copying the output each time that it doubles.
///
/// The sample leaves out the first items, since those of a table of objects often list all the rest.
pub(crate) struct Forecast {
    start: usize,
    count: usize,
}

impl Forecast {
    const SAMPLE: usize = 256;
    /// Bounds the waste when the sampled items are much the largest.
    const MOST: usize = 64 << 20;

    pub(crate) fn new(count: usize) -> Self {
        Self { start: 0, count }
    }

    /// Comes before the item at `index`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn at(&mut self, index: usize, sink: &mut dyn Sink) {
        if index == Self::SAMPLE {
            self.start = sink.written();
        } else if index == 2 * Self::SAMPLE {
            let rest = (sink.written() - self.start)
                .div_ceil(Self::SAMPLE)
                .saturating_mul(self.count.saturating_sub(index));
            sink.reserve(rest.saturating_add(rest / 4).min(Self::MOST));
        }
    }
}
