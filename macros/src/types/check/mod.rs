//! The rules that tokens alone can settle. Those that need types are in [`super::assertions`].

mod field_type;
mod habits;
mod item;
mod property;
mod range;

use super::model::Item;
use crate::errors::Errors;

pub(super) fn all(item: &mut Item, errors: &mut Errors) {
    super::generics::refuse_unsuitable(item, errors);
    habits::check(item, errors);
    field_type::refuse_unsuitable(item, errors);
    item::check(item, errors);
    for fields in item.field_lists() {
        for field in fields {
            property::check(item, fields, field, errors);
        }
    }
}
