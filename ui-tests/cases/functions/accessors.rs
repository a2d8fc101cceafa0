use uobject::prelude::*;

#[uclass]
pub struct Gauge {
    #[uproperty(blueprint_getter = missing)]
    pub a: i32,
    #[uproperty(blueprint_getter = bump)]
    pub b: i32,
    #[uproperty(blueprint_getter = ratio)]
    pub c: i32,
    #[uproperty(blueprint_setter = set_text)]
    pub d: i32,
    #[uproperty(replicated_using = unreflected)]
    pub e: i32,
    #[uproperty(replicated_using = set_text)]
    pub f: i32,
    #[uproperty(edit_anywhere, meta(get_options = ratio))]
    pub g: Name,
}

#[uclass]
impl Gauge {
    #[ufunction]
    fn bump(&mut self) -> i32 { 0 }

    #[ufunction(blueprint_pure)]
    fn ratio(&self) -> f32 { 0.0 }

    #[ufunction]
    fn set_text(&mut self, _text: &str) {}

    pub fn unreflected(&self) {}
}

fn main() {}
