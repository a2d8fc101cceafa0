use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(server, client, reliable)]
    fn two_ways(&self) {}

    #[ufunction(server)]
    fn no_delivery(&self) {}

    #[ufunction(server, reliable, unreliable)]
    fn two_deliveries(&self) {}

    #[ufunction(reliable)]
    fn local(&self) {}

    #[ufunction(client, reliable)]
    fn answers(&self, _out: &mut i32) -> bool { true }

    #[ufunction(server, reliable)]
    fn no_object() {}

    #[ufunction(server, reliable, exec)]
    fn command(&self) {}

    #[ufunction(net_multicast, unreliable, blueprint_native_event)]
    fn event(&self) {}

    #[ufunction(server, reliable)]
    fn callback(&self, _done: Delegate) {}

    #[ufunction(server, reliable, with_validation)]
    fn unchecked(&self) {}

    #[ufunction(server, reliable, with_validation)]
    fn checked(&mut self, _speed: i32) {}

    fn checked_validate(&self, speed: i32) -> bool { speed > 0 }
}

fn main() {}
