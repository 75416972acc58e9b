//! What the walk in the page reports, and what Chrome's accessibility tree adds to it.

use crate::cdp::accessibility;
use serde::Deserialize;
use serde_json::Value;

/// Names a node within one document. The page script gives these out.
pub type NodeId = u32;

/// One step of a walk, in document order. Wrappers that mean nothing are not reported.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub depth: usize,
    /// Zero for a line break.
    pub id: NodeId,
    /// Present for text, which starts `offset` UTF-16 units into its node.
    pub text: Option<String>,
    pub offset: u32,
    /// The text's own line breaks and spaces are shown.
    pub pre: bool,
    pub mark: Mark,
    /// A break that separates, but does not start a line.
    pub soft: bool,
    pub role: String,
    pub name: String,
    pub states: States,
    /// The markup leaves room for doubt, so Chrome's accessibility tree must be asked.
    pub ask: bool,
    /// Chrome's name for it would give away a hidden value.
    pub own_name: bool,
    /// Chrome reads the native state of a box that the page draws in its own way.
    pub own_checked: bool,
    pub inline: bool,
    /// A button that is transparent until the pointer comes near.
    pub on_hover: bool,
    pub scrollable: bool,
    /// Worth a ref although its role alone does not say so.
    pub clickable: bool,
    /// The walk started somewhere inside this element.
    pub resumed: bool,
    /// The walk ran out of budget here; this item was not read.
    pub cut: bool,
    pub value: Option<String>,
    pub url: Option<String>,
    /// What a nameless control seems to be for.
    pub hint: Option<String>,
    /// The text around a control that others share a name with.
    pub context: Option<String>,
    /// Details that are printed among the states, such as `type=date`.
    pub notes: Vec<String>,
    pub options: Option<String>,
    pub focused: bool,
    /// For a frame: how much of the budget went before it.
    pub spent: f64,
}

/// A look that changes what text means: an old price, an exponent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    #[default]
    None,
    Struck,
    Raised,
}

impl Mark {
    /// What is written before and after the text.
    pub fn signs(self) -> (&'static str, &'static str) {
        match self {
            Self::None => ("", ""),
            Self::Struck => ("~~", "~~"),
            Self::Raised => ("^", ""),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct States {
    pub level: u8,
    pub checked: bool,
    pub mixed: bool,
    pub pressed: bool,
    pub expanded: Option<bool>,
    pub selected: bool,
    pub disabled: bool,
    pub readonly: bool,
    pub required: bool,
    pub invalid: bool,
    pub modal: bool,
}

impl States {
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        [
            (self.checked, "checked"),
            (self.mixed, "checked=mixed"),
            (self.pressed, "pressed"),
            (self.expanded == Some(true), "expanded"),
            (self.expanded == Some(false), "collapsed"),
            (self.selected, "selected"),
            (self.disabled, "disabled"),
            (self.readonly, "readonly"),
            (self.required, "required"),
            (self.invalid, "invalid"),
            (self.modal, "modal"),
        ]
        .into_iter()
        .filter_map(|(on, word)| on.then_some(word))
    }
}

impl Item {
    /// Takes the role, the name and the states from Chrome. The markup's reading stays where
    /// Chrome has only a role of its own (these are capitalised) or none.
    pub fn adopt(&mut self, node: &accessibility::Node) {
        let text =
            |value: &Option<accessibility::Value>| Some(value.as_ref()?.value.as_str()?.to_owned());
        match text(&node.role).as_deref() {
            Some("image") => self.role = "img".into(),
            Some("generic" | "none") | None => {}
            Some(role) if role.starts_with(char::is_lowercase) => self.role = role.into(),
            Some(_) => {}
        }
        if let Some(name) = text(&node.name)
            && !name.trim().is_empty()
            && !self.own_name
        {
            self.name = name;
        }
        for property in &node.properties {
            let value = &property.value.value;
            let on = !matches!(value, Value::Bool(false) | Value::Null) && value != "false";
            let states = &mut self.states;
            match property.name.as_str() {
                "checked" if !self.own_checked => {
                    states.mixed = value == "mixed";
                    states.checked = on && !states.mixed;
                }
                "pressed" => states.pressed = on,
                "expanded" => states.expanded = Some(on),
                "selected" => states.selected = on,
                "disabled" => states.disabled = on,
                "readonly" => states.readonly = on,
                "required" => states.required = on,
                // `invalid` stays the markup's: Chrome says so of fields that nobody has touched
                // yet.
                "modal" => states.modal |= on,
                _ => {}
            }
        }
    }

    /// Whether a person operates it.
    pub fn is_control(&self) -> bool {
        matches!(
            self.role.as_str(),
            "button"
                | "link"
                | "checkbox"
                | "radio"
                | "switch"
                | "textbox"
                | "searchbox"
                | "combobox"
                | "listbox"
                | "option"
                | "slider"
                | "spinbutton"
                | "tab"
                | "menuitem"
                | "menuitemcheckbox"
                | "menuitemradio"
                | "treeitem"
        )
    }

    pub fn is_landmark(&self) -> bool {
        matches!(
            self.role.as_str(),
            "main" | "navigation" | "banner" | "contentinfo" | "complementary" | "search"
        ) || (matches!(self.role.as_str(), "form" | "region") && !self.name.is_empty())
    }

    pub fn is_dialog(&self) -> bool {
        matches!(self.role.as_str(), "dialog" | "alertdialog")
    }

    pub fn is_message(&self) -> bool {
        matches!(self.role.as_str(), "alert" | "status" | "error")
    }
}
