//! The row types of the sample tables.

use std::collections::BTreeMap;

use uobject::prelude::*;
use uobject::{GameplayTag, GameplayTagContainer};

enums! {
    RogueyStatType {
        Hitpoints, Strength, Defence, Dexterity, Magic, Prayer, Woodcutting, Mining, Fishing,
        Smithing, Fletching, Cooking, Runecrafting,
    }
    RogueyItemType {
        Misc, Weapon, HeadArmor, BodyArmor, LegArmor, HandArmor, FootArmor, Cape, Neck, Ring,
        Shield, Ammo, Food3Tick, FoodQuick, Potion, QuestItem, Usable, Rune,
    }
    ObjectShape { Default, Pillar, WallSegment, Column }
    CombatStyle { Melee, Ranged, Magic }
    NpcBehavior { Passive, Aggressive, Defensive, Friendly }
    MyVerticalAlignment { None, Header, Content, Footer, Margins, All }
    HorizontalAlignment { HAlignFill, HAlignLeft, HAlignCenter, HAlignRight }
    TextJustify { Left, Center, Right }
}

structs! {
    MarkovData { markov_text: Text }
    ABCharacterStat {
        max_hp: f32, attack: f32, attack_range: f32, attack_speed: f32, movement_speed: f32,
    }
    RogueyClassRow {
        class_name: String, description: String, primary_stat_type: RogueyStatType,
        primary_stat_start_level: i32 = 5, starting_items: Vec<RogueyStartItem>,
    }
    RogueyStartItem { item_id: Name, quantity: i32 = 1 }
    RogueySpellRow {
        display_name: String, spell_power: i32, level_required: i32 = 1, rune_id: Name,
        projectile_color: LinearColor,
    }
    RogueyItemRow {
        display_name: String, r#type: RogueyItemType, icon: ObjectPtr<Object>, stackable: bool,
        max_stack: i32 = 10000, value: i32, attack_speed_ticks: i32, melee_attack_bonus: i32,
        melee_strength_bonus: i32, melee_defence_bonus: i32, ranged_attack_bonus: i32,
        ranged_strength_bonus: i32, ranged_defence_bonus: i32, magic_attack_bonus: i32,
        magic_strength_bonus: i32, magic_defence_bonus: i32, magic_weapon: bool,
        attack_range_tiles: i32 = 1, projectile_speed_ticks: i32, ammo_compat_tag: Name,
        heal_amount: i32, max_doses: i32, stat_buff_type: RogueyStatType, stat_buff_amount: i32,
        stat_buff_duration_ticks: i32, depleted_item_id: Name, examine_text: String,
    }
    RogueyObjectRow {
        object_name: String, object_class: SoftClassPtr<Actor>, examine_text: String,
        tile_width: i32 = 1, tile_height: i32 = 1, blocks_movement: bool = true,
        shape: ObjectShape, required_tool_item_id: Name, skill: RogueyStatType,
        required_level: i32 = 1, gather_ticks: i32 = 4, xp_per_action: i32 = 25,
        loot_table_id: Name, gather_action_label: String, max_uses: i32, lifetime_ticks: i32,
    }
    RogueyNpcRow {
        npc_name: String, examine_text: String, max_hp: i32 = 10, melee_level: i32 = 1,
        defence_level: i32 = 1, ranged_level: i32 = 1, melee_attack_bonus: i32,
        melee_strength_bonus: i32, melee_defence_bonus: i32, ranged_attack_bonus: i32,
        ranged_strength_bonus: i32, magic_level: i32 = 1, magic_attack_bonus: i32,
        magic_strength_bonus: i32, magic_defence_bonus: i32, defender_style: CombatStyle,
        attack_range_tiles: i32 = 1, projectile_speed_ticks: i32, behavior: NpcBehavior,
        aggro_radius: i32 = 5, leash_radius: i32 = 15, tile_extent_x: i32 = 1,
        tile_extent_y: i32 = 1, min_loot_rolls: i32 = 1, max_loot_rolls: i32 = 2,
        npc_actor_class: SoftClassPtr<Actor>, dialogue_start_node_id: Name,
        weakness_air: f32 = 1.0, weakness_water: f32 = 1.0, weakness_earth: f32 = 1.0,
        weakness_fire: f32 = 1.0,
    }
    ArrInArrCfg {
        name: Name, id: i32, arr: Vec<ArrInArr>, test_plain_int_arr: Vec<i32>,
        test_plain_enum_arr: Vec<i32>, test_plain_msg: TestMsgVerifier,
        test_plain_msg_arr: Vec<TestMsgVerifier>, test_map_is: BTreeMap<i32, String>,
        test_map_sm: BTreeMap<String, Dep2Cfg>,
    }
    ArrInArr {
        name: Name, int_arr: Vec<i32>, str_arr: Vec<String>, test_onof: String,
        test_info_role: RoleCfg, test_role_upgrade_cfg: RoleUpgradeCfg,
    }
    TestMsgVerifier { test_id1: i32, test_id2: i32 }
    Dep2Cfg { id: i32, level: String }
    RoleCfg {
        name: Name, id: i32, unlock_level: i32, cost_type: i32, cost_value: i32, dep_test: DepCfg,
        test_array: Vec<String>, int_as_string: String,
    }
    RoleUpgradeCfg {
        name: Name, id: i32, level: i32, cost_type: i32, cost_value: i64, score_add: i32,
    }
    DepCfg { name: Name, id: i32, dep2: Dep2Cfg }
    SettingsRow { settings_picker: SettingsPicker }
    SettingsPicker {
        settings_type: Name, primary_data: SettingsPrimary, button: SettingsButton,
        checkbox: SettingsCheckbox, combobox: SettingsCombobox, slider: SettingsSlider,
        text_line: SettingsTextLine, user_input: SettingsUserInput,
        custom_widget: SettingsCustomWidget,
    }
    SettingsPrimary {
        tag: GameplayTag, owner: SWCFunctionPicker, setter: SWCFunctionPicker,
        getter: SWCFunctionPicker, caption: Text, tooltip: Text, padding: Margin,
        line_height: f32 = 48.0, start_on_next_column: bool, apply_immediately: bool,
        settings_to_update: GameplayTagContainer, show_next_to_setting_override: GameplayTag,
    }
    SettingsButton {
        vertical_alignment: MyVerticalAlignment, horizontal_alignment: HorizontalAlignment,
    }
    SettingsCombobox {
        set_members: SWCFunctionPicker, get_members: SWCFunctionPicker, members: Vec<Text>,
        text_justify: TextJustify,
    }
    SettingsTextLine {
        vertical_alignment: MyVerticalAlignment, horizontal_alignment: HorizontalAlignment,
    }
    SettingsUserInput { max_characters_number: i32 }
    SettingsCustomWidget { custom_widget_class: SubclassOf<Object> }
    SWCFunctionPicker { function_class: SoftClassPtr<Object>, function_name: Name }
    SuqsQuest {
        identifier: Name, labels: Vec<Name>, player_visible: bool = true, title: Text,
        description_when_active: Text, description_when_completed: Text, auto_accept: bool,
        prerequisite_quests: Vec<Name>, prerequisite_quest_failures: Vec<Name>,
        default_active_branches: Vec<Name>, resolve_automatically: bool = true,
        resolve_delay: f32 = -1.0, resolve_gate: Name, objectives: Vec<SuqsObjective>,
    }
    SuqsObjective {
        identifier: Name, title: Text, description_when_active: Text,
        description_when_completed: Text, sequential_tasks: bool,
        number_of_mandatory_tasks_required: i32 = -1, continue_on_fail: bool, branch: Name,
        tasks: Vec<SuqsTask>,
    }
    SuqsTask {
        identifier: Name, labels: Vec<Name>, title: Text, mandatory: bool = true,
        target_number: i32 = 1, time_limit: f32, time_limit_complete_on_expiry: bool,
        resolve_automatically: bool = true, resolve_delay: f32 = -1.0, resolve_gate: Name,
        always_visible: bool,
    }
    SettingsCheckbox {}
    SettingsSlider {}
    Margin { left: f32, top: f32, right: f32, bottom: f32 }
    LinearColor { r: f32, g: f32, b: f32, a: f32 }
    FpsWeaponRow {
        display_name: String, weapon_type: Name, damage: f32, fire_rate: f32, magazine_size: i32,
        max_range: f32, bullet_spread: f32,
    }
}
