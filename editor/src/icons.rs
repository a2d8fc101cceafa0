//! Small buttons whose pictures are painted, so that they need no font.

use std::f32::consts::PI;

use egui::{
    Color32, Painter, Pos2, Response, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2,
};

pub(crate) const ICON_SIZE: f32 = 20.0;

#[derive(Clone, Copy)]
pub(crate) enum Icon {
    Add,
    Closed,
    Dismiss,
    Go,
    Menu,
    Open,
    Reset,
}

impl Icon {
    pub(crate) fn fold(is_open: bool) -> Self {
        if is_open { Self::Open } else { Self::Closed }
    }

    /// `name` is what a screen reader says.
    pub(crate) fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(ICON_SIZE), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        let visuals = ui.style().interact(&response);
        if response.hovered() || response.has_focus() {
            ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        }
        let color = match self {
            Self::Reset => ui.visuals().warn_fg_color,
            _ => visuals.fg_stroke.color,
        };
        self.paint(ui.painter(), rect.center(), color);
        response
    }

    pub(crate) fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let at = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| center + vec2(x, y)).collect();
        let line = |points: &[(f32, f32)]| Shape::line(at(points), Stroke::new(1.5, color));
        let solid = |points: &[(f32, f32)]| Shape::convex_polygon(at(points), color, Stroke::NONE);
        painter.extend(match self {
            Self::Add => vec![line(&[(-5.0, 0.0), (5.0, 0.0)]), line(&[(0.0, -5.0), (0.0, 5.0)])],
            Self::Closed => vec![solid(&[(-2.5, -4.0), (3.5, 0.0), (-2.5, 4.0)])],
            Self::Dismiss => {
                vec![line(&[(-4.0, -4.0), (4.0, 4.0)]), line(&[(4.0, -4.0), (-4.0, 4.0)])]
            }
            Self::Go => {
                vec![line(&[(-5.0, 0.0), (5.0, 0.0)]), line(&[(1.0, -4.0), (5.0, 0.0), (1.0, 4.0)])]
            }
            Self::Menu => [-4.5, 0.0, 4.5]
                .map(|y| Shape::circle_filled(center + vec2(0.0, y), 1.2, color))
                .into(),
            Self::Open => vec![solid(&[(-4.0, -2.5), (4.0, -2.5), (0.0, 3.5)])],
            Self::Reset => {
                let on_arc =
                    |step: u8| (Vec2::angled(PI * (f32::from(step) / 8.0 - 0.75)) * 4.8).into();
                let arc: Vec<_> = (0..=13).map(on_arc).collect();
                vec![line(&arc), solid(&[(-6.0, -6.0), (-1.0, -1.0), (-6.0, -1.0)])]
            }
        });
    }
}
