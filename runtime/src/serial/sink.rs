//! Where a value in the document model is written.

/// Receives a [`Node`](super::node::Node) piece by piece, with no tree in between.
pub(crate) trait Sink {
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
