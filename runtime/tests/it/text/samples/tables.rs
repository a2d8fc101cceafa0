use std::fmt::Debug;

use uobject::prelude::*;

use super::rows::*;
use super::sample;

/// Imports a sample with no loss, and checks that both exports of it import as the same table.
#[track_caller]
fn table<Row: UStruct + PartialEq + Debug>(name: &str, rows: usize) -> DataTable<Row> {
    let mut options = TableOptions::new().strict();
    if name.contains("identifier_key") {
        options = options.key_column("Identifier");
    }
    let [table, windows] =
        sample(name).map(|bytes| DataTable::<Row>::import(&bytes, &options).unwrap().value);
    assert_eq!((table.len(), &table), (rows, &windows));
    assert_eq!(DataTable::from_csv(table.to_csv().unwrap().as_bytes()).unwrap().value, table);
    assert_eq!(DataTable::from_json(table.to_json().unwrap().as_bytes()).unwrap().value, table);
    table
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn an_editor_export_in_utf16() {
    let rivers = table::<MarkovData>("csv/mapgen_rivers_utf16.csv", 239);
    let package = "[1622A0A301030104000C02CE5AFEA2BC]";
    assert_eq!(
        rivers["1"].markov_text,
        Text::localized(package, "1623EACE01030104000C02CE5AFEA28C", "Cuanza")
    );
    assert_eq!(rivers["64"].markov_text.as_str(), "Kolenté");
    assert_eq!(rivers["130"].markov_text.as_str(), "Rivière Soliette");
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn spreadsheets_with_other_first_headers() {
    let stats = table::<ABCharacterStat>("csv/arenabattle_ABCharacterStatTable.csv", 10);
    assert_eq!(
        (stats["CLVL1"].max_hp, stats["CLVL2"].attack_speed, stats["CLVL3"].attack),
        (100.0, 1.05, 120.0)
    );
    let weapons = table::<FpsWeaponRow>("csv/fpsshooter_DT_Weapons.csv", 3);
    assert_eq!(
        (weapons["WPN_Rifle"].fire_rate, weapons["WPN_Shotgun"].weapon_type),
        (0.09, "Projectile".into())
    );
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn tables_written_outside_the_editor() {
    let classes = table::<RogueyClassRow>("csv/roguey_DT_Classes.csv", 3);
    assert_eq!(classes["melee"].primary_stat_type, RogueyStatType::Strength);
    let items =
        classes["ranged"].starting_items.iter().map(|item| (item.item_id.as_str(), item.quantity));
    assert!(items.eq([
        ("shortbow", 1),
        ("bronze_arrows", 30),
        ("knife", 1),
        ("bronze_axe", 1),
        ("coins", 500)
    ]));

    let spells = table::<RogueySpellRow>("csv/roguey_DT_Spells.csv", 4);
    assert_eq!(
        spells["spell_air_strike"].projectile_color,
        LinearColor { r: 0.8, g: 0.95, b: 1.0, a: 1.0 }
    );
    assert_eq!(spells["spell_water_strike"].spell_power, 10);

    let items = table::<RogueyItemRow>("csv/roguey_DT_Items.csv", 84);
    assert_eq!(
        (&items["bronze_sword"].r#type, items["iron_sword"].value),
        (&RogueyItemType::Weapon, 60)
    );
    assert!(items["dev_dagger"].icon.is_null());

    let objects = table::<RogueyObjectRow>("csv/roguey_DT_Objects.csv", 42);
    assert_eq!(
        (&objects["oak_tree"].skill, objects["oak_tree"].blocks_movement),
        (&RogueyStatType::Woodcutting, true)
    );
    assert_eq!(objects["bank"].object_class.path(), "/Script/Roguey.RogueyBankObject");

    let npcs = table::<RogueyNpcRow>("csv/roguey_DT_Npcs.csv", 14);
    assert_eq!(
        (&*npcs["goblin"].examine_text, npcs["skeleton"].weakness_fire),
        ("It's a goblin.", 1.5)
    );
    assert_eq!(npcs["forest_boss"].npc_actor_class.path(), "/Script/Roguey.RogueyForestBoss");
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn nested_containers_in_csv_and_json() {
    for name in ["csv/xresloader_ArrInArrCfgRec.csv", "json/xresloader_ArrInArrCfg.json"] {
        let row = &table::<ArrInArrCfg>(name, 3)["10001"];
        assert_eq!((row.name, &*row.test_plain_int_arr), ("10001".into(), &[1, 2, 3][..]));
        assert_eq!(row.test_map_is[&10], "Map嵌套模式[0].value");
        assert_eq!((row.test_map_sm["aa"].id, &*row.test_map_sm["特殊:字符"].level), (111, "122"));
        assert_eq!(row.arr[0].int_arr, [101, 102]);
    }
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn json_from_the_editor_and_with_a_key_field() {
    let settings = table::<SettingsRow>("json/settingswidget_BaseSettingsDataTable.json", 6);
    let line = &settings["Settings.TextLine"].settings_picker.primary_data;
    assert_eq!((line.padding.bottom, line.caption.as_str()), (48.0, "SETTINGS"));
    let setter = &settings["Settings.Combobox"].settings_picker.primary_data.setter;
    assert_eq!(setter.function_class.path(), "/Script/Engine.GameUserSettings");

    let quest = &table::<SuqsQuest>("json/suqs_quests_identifier_key.json", 2)["Q_Main1"];
    assert_eq!((quest.identifier, quest.auto_accept), ("Q_Main1".into(), false));
    assert_eq!(quest.objectives[0].number_of_mandatory_tasks_required, -1);
    assert_eq!(quest.objectives[0].tasks[2].target_number, 5);
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn a_curve_table_is_refused() {
    for bytes in sample("csv/narxim_curvetable_Attributes_Player.csv") {
        let error = DataTable::<ABCharacterStat>::from_csv(&bytes).unwrap_err();
        assert!(error.message().contains("curve table"), "{error}");
    }
}
