use std::collections::BTreeMap;

use uobject::ErrorKind;

use super::*;
use crate::saving::golden_assets::golden;

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Ties {
    #[uproperty]
    friend: Entity,
    #[uproperty]
    grudges: BTreeMap<Entity, i32>,
    #[uproperty]
    memory: Vec<Option<InstancedStruct>>,
}

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Captain {
    #[uproperty]
    entity: Entity,
}

/// Three entities with every sort of link. Gives their handles.
fn village(heap: &mut Heap, mass: ObjectPtr<EntityManager>) -> Vec<Entity> {
    let all = mass.spawn_batch(heap, spots(0..5)).unwrap();
    mass.destroy_batch(heap, &all[3..]).unwrap();
    let toy = heap.add(MassToy { size: 7, owner: all[1] });
    let ties = Ties {
        friend: all[3],
        grudges: BTreeMap::from([(all[2], 1), (all[3], 2), (all[4], 3)]),
        memory: vec![Some(InstancedStruct::untyped(Captain { entity: all[1] }))],
    };
    mass.add(heap, all[0], (ties, Holding { toy }, Asleep)).unwrap();
    mass.add(heap, all[1], (nickname("Bo"), Holding { toy }, Shared(Captain { entity: all[0] })))
        .unwrap();
    all[..3].to_vec()
}

/// Loads the village beside other entities, so that every handle changes.
fn check_village(bytes: &[u8]) {
    let (mut heap, mass) = setup();
    let old = village(&mut heap, mass);
    let loaded = mass.load(&mut heap, bytes).unwrap();
    assert!(loaded.report.is_empty(), "{}", loaded.report);
    heap.collect();
    let new: Vec<_> = old.iter().map(|&old| loaded.value.get(old).unwrap()).collect();
    let manager = &heap[mass];
    assert_eq!((manager.len(), loaded.value.entities().len()), (6, 3));
    assert!(
        new.iter()
            .zip(spots(0..3))
            .all(|(it, spot)| !old.contains(it) && manager.get(*it) == Some(&spot))
    );
    assert!(manager.has::<Asleep>(new[0]) && !manager.has::<Asleep>(new[1]));
    assert_eq!(manager.get(new[1]), Some(&nickname("Bo")));
    assert_eq!(manager.get_shared(new[1]), Some(&Captain { entity: new[0] }));

    let ties = manager.get::<Ties>(new[0]).unwrap();
    assert!(ties.friend.is_null());
    assert_eq!((ties.grudges[&new[2]], ties.grudges.len()), (1, 3));
    assert_eq!(ties.grudges.keys().filter(|&&it| manager.contains(it)).count(), 1);
    assert_eq!(ties.memory[0].as_ref().unwrap().get(), Some(&Captain { entity: new[1] }));

    let toy = |entity| manager.get::<Holding>(entity).unwrap().toy;
    assert_eq!(toy(new[0]), toy(new[1]));
    assert_eq!((heap[toy(new[0])].size, heap[toy(new[0])].owner), (7, new[1]));
    assert_eq!(heap[toy(old[0])].owner, old[1]);
}

fn saved_village(format: Format) -> Vec<u8> {
    let (mut heap, mass) = setup();
    village(&mut heap, mass);
    mass.save(&mut heap, format).unwrap()
}

#[test]
fn version_2_is_written_and_every_version_is_read() {
    for (format, extension) in [(Format::Binary, "bin"), (Format::Json, "json")] {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden");
        for version in ["v1", "v2"] {
            check_village(
                &std::fs::read(format!("{folder}/entities-{version}.{extension}")).unwrap(),
            );
        }
        check_village(&golden(&format!("entities-signals-v2.{extension}"), saved_village(format)));
    }
}

#[uclass(module = "MassTests")]
struct VillageGame {
    #[uproperty]
    entities: EntitySnapshot,
    #[uproperty]
    hero: Entity,
    #[uproperty]
    toy: ObjectPtr<MassToy>,
}

#[test]
fn a_snapshot_is_saved_inside_any_object() {
    let (mut heap, mass) = setup();
    let hero = village(&mut heap, mass)[1];
    let toy = heap[mass].get::<Holding>(hero).unwrap().toy;
    let game = VillageGame { entities: heap[mass].snapshot().unwrap(), hero, toy };
    let game = heap.add(game);
    let bytes = heap.save(game, Format::Binary).unwrap();

    mass.destroy_all::<()>(&mut heap).unwrap();
    let game = heap.load::<VillageGame>(&bytes).unwrap().root;
    let snapshot = std::mem::take(&mut heap[game].entities);
    let map = mass.restore(&mut heap, snapshot).unwrap();
    map.remap(&mut heap[game].hero).unwrap();
    assert_eq!(heap[mass].get(heap[game].hero), Some(&Holding { toy: heap[game].toy }));
}

#[test]
fn queued_commands_are_not_lost_in_silence() {
    let (mut heap, mass) = setup();
    heap[mass].defer().spawn(Asleep);
    assert_eq!(mass.save(&mut heap, Format::Binary).unwrap_err().kind(), ErrorKind::DataLoss);
}

#[test]
fn a_fragment_whose_type_is_gone_is_reported() {
    let json =
        String::from_utf8(saved_village(Format::Json)).unwrap().replace(".Nickname", ".Vanished");
    let (mut heap, mass) = setup();
    let loaded = mass.load(&mut heap, json.as_bytes()).unwrap();
    assert!(loaded.report.to_string().contains("Vanished"), "{}", loaded.report);
    assert_eq!((heap[mass].count::<&Spot>(), heap[mass].count::<&Nickname>()), (3, 0));
}

#[test]
fn a_bad_file_adds_no_entity() {
    let (mut heap, mass) = setup();
    mass.spawn_batch(&mut heap, spots(0..2).map(|spot| (spot, Pace::default()))).unwrap();
    let json = String::from_utf8(mass.save(&mut heap, Format::Json).unwrap()).unwrap();
    let cases = [
        (json.replace("\"$version\": 1", "\"$version\": 2"), ErrorKind::NewerVersion, "2"),
        (json.replace("\"index\": 1", "\"index\": 0"), ErrorKind::Corrupt, "listed twice"),
        (json.replace(".Pace", ".Spot"), ErrorKind::Corrupt, "`Spot` twice"),
        (json.replacen(".Pace", ".Spot", 1), ErrorKind::Corrupt, "groups[0].columns[0][1]"),
        (json.replacen(".Pace", ".Vanished", 1), ErrorKind::Corrupt, "are for 2 entities"),
    ];
    for (json, kind, cause) in cases {
        let error = mass.load(&mut heap, json.as_bytes()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
    }
    let binary = saved_village(Format::Binary);
    assert!((0..binary.len()).all(|len| mass.load(&mut heap, &binary[..len]).is_err()));
    assert_eq!(heap[mass].len(), 2);
}

#[test]
#[cfg(feature = "blueprint")]
fn a_fragment_defined_at_run_time_is_spawned_from_an_asset_traced_and_saved() -> uobject::Result<()>
{
    let json = r#"{"$blueprint": 1, "package": "/Game/MassTests", "structs": {"Satchel": {"variables": {
        "label": {"type": "String", "default": "spare"}, "item": {"type": "ObjectPtr<Object>"}}}}}"#;
    let satchel =
        uobject::blueprint::Blueprint::from_json(json)?.register()?.structure("Satchel")?;
    let (mut heap, mass) = setup();
    let template = heap.add(EntityTemplate::default());
    heap[template].fragments.push(InstancedStruct::from_value(Value::default_of(satchel.ty()))?);
    let asset = heap.save(template, Format::Json)?;
    let template = heap.load::<EntityTemplate>(&asset)?.root;

    let old = mass.spawn_from(&mut heap, template, 3)?[1];
    let toy = heap.add(MassToy { size: 4, owner: old }).upcast::<Object>();
    heap[mass].fragment_mut(old, satchel).unwrap().field("item").unwrap().set(toy)?;
    mass.add(&mut heap, old, Asleep)?;
    heap.collect();
    assert!(heap.is_valid(toy));

    let bytes = mass.save(&mut heap, Format::Text)?;
    let new = mass.load(&mut heap, &bytes)?.value.get(old).unwrap();
    let field = |name| heap[mass].fragment(new, satchel).unwrap().field(name).unwrap();
    assert_eq!(field("label").downcast_ref::<String>().unwrap(), "spare");
    let item = *field("item").downcast_ref::<ObjectPtr<Object>>().unwrap();
    assert_eq!(heap[heap.cast::<MassToy>(item).unwrap()].owner, new);
    Ok(())
}

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Livery {
    #[uproperty(skip)]
    texture: u32,
}

#[test]
fn a_snapshot_keeps_apart_shared_values_that_reflection_cannot() {
    let (mut heap, mass) = setup();
    let old = [1, 2].map(|texture| mass.spawn(&mut heap, Shared(Livery { texture })).unwrap());
    let (snapshot, other) = (heap[mass].snapshot().unwrap(), heap.add(EntityManager::default()));
    let map = other.restore(&mut heap, snapshot).unwrap();
    let texture = |old| heap[other].get_shared::<Livery>(map.get(old).unwrap()).unwrap().texture;
    assert_eq!(old.map(texture), [1, 2]);
}

#[test]
fn a_handle_of_another_manager_is_not_saved() {
    let (mut heap, mass) = setup();
    let other = heap.add(EntityManager::default());
    let far = other.spawn_batch(&mut heap, spots(0..2)).unwrap();
    let near = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    let ties = Ties {
        friend: far[0],
        grudges: BTreeMap::from([(far[0], 1), (far[1], 2)]),
        memory: Vec::new(),
    };
    mass.add(&mut heap, near[1], (ties, Shared(Captain { entity: far[0] }))).unwrap();

    let (snapshot, bytes) =
        (heap[mass].snapshot().unwrap(), mass.save(&mut heap, Format::Json).unwrap());
    let restored = mass.restore(&mut heap, snapshot).unwrap();
    assert_eq!(restored.get(far[0]), None);
    for map in [restored, mass.load(&mut heap, &bytes).unwrap().value] {
        let (manager, entity) = (&heap[mass], map.get(near[1]).unwrap());
        let ties = manager.get::<Ties>(entity).unwrap();
        assert!(
            ties.friend.is_null()
                && manager.get_shared::<Captain>(entity).unwrap().entity.is_null()
        );
        assert_eq!(ties.grudges.keys().filter(|&&it| !manager.contains(it)).count(), 2);
    }
}
