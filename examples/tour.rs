//! A tour: declare item rules, then list, duplicate, collect, save and call them.

use uobject::prelude::*;

/// Decides whether an item may be carried.
#[uclass(abstract, blueprint_type, blueprintable, edit_inline_new, default_to_instanced)]
pub struct ItemRule {
    /// What the rule is called in messages.
    #[uproperty(edit_anywhere, blueprint_read_write, category = "Rule")]
    pub label: Name,
}

#[uclass]
impl ItemRule {
    /// Whether `count` of the item may be carried.
    #[ufunction(blueprint_native_event, blueprint_callable)]
    pub fn allows(&self, count: i32) -> bool {
        count >= 0
    }
}

/// Limits how many of an item fit in one stack.
#[uclass(extends = ItemRule, meta(display_name = "Stack Limit"))]
pub struct StackLimitRule {
    /// The most that fit.
    #[uproperty(edit_anywhere, default = 1, meta(clamp_min = 1))]
    pub max_stack: i32,
}

#[uclass]
impl StackLimitRule {
    /// Also checks the limit.
    #[ufunction(override)]
    pub fn allows(&self, count: i32) -> bool {
        self.base.allows_impl(count) && count <= self.max_stack
    }
}

/// A kind of item.
#[uclass(extends = DataAsset, blueprint_type)]
pub struct ItemDefinition {
    /// Each item has its own rules.
    #[uproperty(edit_anywhere, instanced, category = "Rules")]
    pub rules: Vec<ObjectPtr<ItemRule>>,
    /// What it can be crafted into.
    #[uproperty(edit_anywhere)]
    pub crafts_into: ObjectPtr<ItemDefinition>,
}

#[uclass]
impl ItemDefinition {
    /// Gives the item a new rule of any class.
    #[ufunction(blueprint_callable)]
    pub fn add_rule(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        class: SubclassOf<ItemRule>,
    ) -> uobject::Result<ObjectPtr<ItemRule>> {
        let rule = heap.create(NewObject::of(class).outer(this))?;
        heap[this].rules.push(rule);
        Ok(rule)
    }
}

/// The number of actors in the caller's world.
#[ufunction(blueprint_pure, world_context)]
pub fn actor_count(heap: &Heap, context: ObjectPtr<Object>) -> usize {
    heap.world_of(context).map_or(0, |world| heap[world].actors().len())
}

fn main() -> uobject::Result<()> {
    println!("1. The annotations are metadata");
    let class = StackLimitRule::class();
    println!("   {} is shown as \"{}\"", class.path(), class.display_name());
    for property in class.properties() {
        let tip = property.tool_tip().unwrap_or_default();
        println!("   {}: {}  // {tip}", property.name(), property.ty());
    }

    println!("2. Make a potion with a rule, and set its limit by path");
    let mut heap = Heap::new();
    let items = heap.new_package("/Game/Items")?;
    heap.add_to_root(items);
    let potion = heap.add_asset(items, "Potion", ItemDefinition::default())?;
    let rule = potion.add_rule(&mut heap, SubclassOf::of::<StackLimitRule>())?;
    heap.set_property(potion, "rules[0].max_stack", 20)?;
    println!("   {} allows 5: {}", heap.path_of(rule), rule.allows(&heap, 5));
    let refused = heap.set_property(potion, "rules[0].max_stak", 30).unwrap_err();
    println!("   a typo is an error: {refused}");

    println!("3. A duplicate gets rules of its own");
    let elixir = heap.duplicate(potion, heap.transient())?;
    heap.rename(elixir, "Elixir")?;
    heap.set_property(elixir, "rules[0].max_stack", 3)?;
    for item in [potion, elixir] {
        let limit = heap.property::<i32>(item, "rules[0].max_stack")?;
        println!("   {} stacks to {limit}", heap.path_of(item));
    }

    println!("4. Two items that point at each other are saved, then collected");
    let tonic = heap.add(ItemDefinition { crafts_into: elixir, ..ItemDefinition::default() });
    heap[elixir].crafts_into = tonic;
    let bytes = heap.save(elixir, Format::Binary)?;
    let stats = heap.collect();
    println!("   saved {} bytes and freed {} objects", bytes.len(), stats.freed);
    println!("   the elixir's handle is valid: {}", heap.is_valid(elixir));

    println!("5. Loading brings back the cycle and the rule's class");
    let elixir = heap.load::<ItemDefinition>(&bytes)?.root;
    let (rule, tonic) = (heap[elixir].rules[0], heap[elixir].crafts_into);
    println!("   the rule is a {}", heap.class_of(rule));
    println!("   the tonic points back: {}", heap[tonic].crafts_into == elixir);

    println!("6. Call by name, as a script would");
    for count in [3, 4] {
        println!("   allows({count}) = {}", heap.call::<bool>(rule, "allows", (count,))?);
    }
    let world = heap.add(World::default());
    let actor = world.spawn_actor::<Actor>(&mut heap)?;
    let count = heap.call_from::<usize>(actor, "actor_count", ())?;
    println!("   actor_count() = {count}, in the world of the actor that asked");
    Ok(())
}
