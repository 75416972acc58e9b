//! The Input domain: events that the page cannot tell from a person's.

use super::Empty;
use serde::{Deserialize, Serialize};

method!("Input.dispatchMouseEvent", DispatchMouseEvent {
    r#type: &'static str,
    x: f64,
    y: f64,
    modifiers: u8,
    button: &'static str,
    buttons: u8,
    click_count: u32,
    delta_x: f64,
    delta_y: f64,
} -> Empty);

method!("Input.dispatchTouchEvent", DispatchTouchEvent<'a> {
    r#type: &'static str,
    touch_points: &'a [TouchPoint],
} -> Empty);

#[derive(Debug, Serialize)]
pub struct TouchPoint {
    pub x: f64,
    pub y: f64,
}

method!("Input.dispatchKeyEvent", DispatchKeyEvent<'a> {
    r#type: &'static str,
    modifiers: u8,
    key: &'a str,
    code: &'a str,
    text: &'a str,
    windows_virtual_key_code: u32,
    commands: &'a [&'a str],
} -> Empty);

method!("Input.insertText", InsertText<'a> { text: &'a str } -> Empty);

method!("Input.imeSetComposition", ImeSetComposition<'a> {
    text: &'a str,
    selection_start: usize,
    selection_end: usize,
} -> Empty);

method!("Input.setInterceptDrags", SetInterceptDrags { enabled: bool } -> Empty);
method!("Input.dispatchDragEvent", DispatchDragEvent<'a> {
    r#type: &'static str,
    x: f64,
    y: f64,
    data: &'a DragData,
} -> Empty);
received!(DragIntercepted { data: DragData });

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DragData {
    /// Handed back to Chrome as they came.
    pub items: Vec<serde_json::Value>,
    #[serde(default)]
    pub files: Vec<String>,
    pub drag_operations_mask: i32,
}
