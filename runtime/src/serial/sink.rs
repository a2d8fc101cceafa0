//! Where a value in the document model is written.

/// Receives a [`Node`](super::node::Node) piece by piece, with no tree in between.
pub(crate) trait Sink {
    /// How many bytes have been written.
    fn written(&self) -> usize;
    fn reserve(&mut self, more: usize);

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
    /// [`key`](Self::key), for one that is known to hold no quote, backslash or control character.
    fn plain_key(&mut self, key: &str) {
        self.key(key);
    }
    fn end_record(&mut self);
}

/// Makes room for a long list once its first items show how large they are, which saves copying the
/// output each time that it doubles.
#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    start: usize,
    count: usize,
}

impl Forecast {
    const SAMPLE: usize = 256;
    /// Bounds the waste when the first items are much the largest.
    const MOST: usize = 64 << 20;

    pub(crate) fn new(start: usize, count: usize) -> Self {
        Self { start, count }
    }

    /// Comes before the item at `index`.
    #[inline(always)]
    pub(crate) fn at(self, index: usize, sink: &mut impl Sink) {
        if index == Self::SAMPLE {
            let rest = (sink.written() - self.start)
                .div_ceil(index)
                .saturating_mul(self.count.saturating_sub(index));
            sink.reserve(rest.saturating_add(rest / 4).min(Self::MOST));
        }
    }
}
