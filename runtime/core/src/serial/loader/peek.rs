//! Look-ups that leave no note, for readers that must first find out what a name is for.

use super::Loader;
use crate::error::Result;
use crate::reflect::{Class, Property, Struct, registry};

use crate::serial::node::excerpt;
use crate::serial::redirects::Subject;

impl Loader<'_> {
    /// The property that `name` stands for today.
    pub(crate) fn peek_property(
        &self,
        body: &'static Struct,
        name: &str,
    ) -> Option<&'static Property> {
        let redirected = || {
            self.redirects
                .member(Subject::Property, body.ty(), name, &|it| body.property(it).is_some())
        };
        body.exact_property(name).or_else(|| body.property(&redirected()))
    }

    /// The class that `path` stands for today.
    pub(crate) fn peek_class(&self, path: &str) -> Result<&'static Class> {
        let path = self.redirects.type_path(path);
        let find = || registry().find_class(excerpt(&path));
        self.heap().map_or_else(find, |heap| heap.find_or_load_type(&path, find)?)
    }
}
