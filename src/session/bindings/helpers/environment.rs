//! The helpers that set what the page finds around it: the device, permissions and the clipboard.

use super::{Group, Helper};
use crate::bail;
use crate::base::{Origin, Result};
use crate::page::{Device, Emulation, GrantedPermission, Position, ViewportSize};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use crate::session::restore;

const fn setting(name: &'static str, kind: Kind, help: &'static str) -> Param {
    Param::optional(name, kind, help).keyword_only()
}

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "emulate",
        group: Group::Environment,
        doc: "Make the session's tabs another device, or put them in another place. 'default' \
             undoes one setting. With no argument, shows what is set.",
        params: &[
            Param::optional("device", Kind::Text, "phone, tablet, or a name such as iPhone 15"),
            setting("viewport", Kind::Any, "(width, height) in CSS pixels"),
            setting("color_scheme", Kind::Text, "light or dark"),
            setting("reduced_motion", Kind::Any, "True or False"),
            setting("media", Kind::Text, "screen or print"),
            setting("locale", Kind::Text, "A language and country, such as de-DE"),
            setting("timezone", Kind::Text, "An IANA name, such as Asia/Seoul"),
            setting("geolocation", Kind::Any, "(latitude, longitude); grants the permission too"),
            setting("user_agent", Kind::Text, "The whole User-Agent header"),
            setting("offline", Kind::Bool, "Fail every request; false ends that"),
            setting("network", Kind::Text, "3g, slow-4g or 4g"),
            setting("cpu", Kind::Any, "How many times slower to run, from 1 to 20"),
            Param::flag("reset", false, "First undo all that was set").keyword_only(),
        ],
        example: "emulate(device='iPhone 15', color_scheme='dark')",
        command: Some("'iPhone 15' --color-scheme dark"),
        run: emulate,
    },
    Helper {
        name: "grant",
        group: Group::Environment,
        doc: "Grant permissions to the current origin. Returns all that the session has granted.",
        params: &[Param::rest("permissions", Kind::Texts, "Such as notifications or camera")],
        example: "grant('notifications')",
        command: Some("notifications"),
        run: grant,
    },
    Helper {
        name: "clipboard",
        group: Group::Environment,
        doc: "The clipboard's text, or set it.",
        params: &[Param::optional("text", Kind::Text, "The text to put there")],
        example: "clipboard()",
        command: Some(""),
        run: clipboard,
    },
    Helper {
        name: "init_script",
        group: Group::Environment,
        doc: "Run JavaScript before the page's own, in every later document of the session.",
        params: &[
            Param::optional("js", Kind::Text, "The script; without it, the scripts are listed"),
            Param::flag("reset", false, "First remove the earlier scripts"),
        ],
        example: "init_script('Math.random = () => 0.5')",
        command: Some("'Math.random = () => 0.5'"),
        run: init_script,
    },
];

fn emulate(request: &mut Request, args: &Arguments) -> Result<Value> {
    let before = request.session.tabs.emulation().clone();
    if !args.iter().any(|(param, _)| args.given(param.name)) {
        return Ok(describe(&before));
    }
    let mut wanted = if args.get("reset")? { Emulation::default() } else { before.clone() };
    if let Some(name) = args.get::<Option<&str>>("device")? {
        let is_own = is_default(&name.into()) || name.eq_ignore_ascii_case("desktop");
        let device = if is_own { None } else { Some(Device::named(name)?) };
        wanted.set_device(device.as_ref(), &request.page().own_user_agent()?);
    }
    read_emulation(args, &mut wanted)?;
    request.page().emulate(wanted)?;
    let now = request.session.tabs.emulation().clone();
    if request.is_tab_blank() || !args.is_printed() {
        return Ok(describe(&now));
    }
    if (&before.user_agent, &before.locale) != (&now.user_agent, &now.locale) {
        request.notice(
            "This page was loaded with the earlier user agent and language. reload() \
             asks for it anew.",
        );
    }
    Ok(format!("{}\n{}", describe(&now), request.browse(|page| page.changes())?).into())
}

/// Puts the settings among the arguments in `into`, under our names or Playwright's.
pub fn read_emulation(args: &Arguments, into: &mut Emulation) -> Result<()> {
    for (param, value) in args.iter().filter(|(param, _)| args.given(param.name)) {
        let value = Some(value).filter(|value| !is_default(value));
        let word = value.map(Value::to_string);
        let misfit = |wanted| args.misfit(param.name, wanted);
        let number = || value.map(|it| values::number(it).ok_or(misfit("a number"))).transpose();
        let is_on = value.is_some_and(Value::is_truthy);
        match param.name {
            "viewport" => {
                let size = |it| size_in(it).ok_or_else(|| misfit("(width, height), in pixels"));
                into.viewport = value.map(size).transpose()?;
            }
            "geolocation" => {
                let place = |it| position_in(it).ok_or_else(|| misfit("(latitude, longitude)"));
                into.geolocation = value.map(place).transpose()?;
            }
            "reduced_motion" if matches!(value, Some(Value::Bool(_))) => {
                into.reduced_motion = Some(if is_on { "reduce" } else { "no-preference" }.into());
            }
            "reduced_motion" => into.reduced_motion = word,
            "color_scheme" => into.color_scheme = word,
            "forced_colors" => into.forced_colors = word,
            "media" => into.media = word,
            "locale" => into.locale = word,
            "timezone" | "timezone_id" => into.timezone = word,
            "user_agent" => into.user_agent = word,
            "network" => into.network = word,
            "cpu" => into.cpu = number()?,
            "device_scale_factor" => into.pixel_ratio = number()?,
            "offline" => into.offline = is_on,
            "is_mobile" => into.mobile = is_on,
            "has_touch" => into.touch = is_on,
            _ => {}
        }
    }
    Ok(())
}

/// Playwright's word for it is `null`.
fn is_default(value: &Value) -> bool {
    matches!(value.as_str().map(str::trim), Some("" | "default" | "null"))
}

/// Two numbers: in a tuple, in a dict under these keys, or in text such as `390x844` or `1.5,-2`.
fn pair_in(value: &Value, keys: [&str; 2]) -> Option<(f64, f64)> {
    if let Some(text) = value.as_str() {
        let (first, second) = text.trim_matches(['(', ')']).split_once([',', 'x', 'X', '×'])?;
        let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        return number(first).zip(number(second));
    }
    match value.items().as_deref() {
        Some([first, second]) => values::number(first).zip(values::number(second)),
        _ => values::number_at(value, keys[0]).zip(values::number_at(value, keys[1])),
    }
}

fn size_in(value: &Value) -> Option<ViewportSize> {
    let (width, height) = pair_in(value, ["width", "height"])?;
    Some(ViewportSize { width: width as u32, height: height as u32 })
}

fn position_in(value: &Value) -> Option<Position> {
    let (latitude, longitude) = pair_in(value, ["latitude", "longitude"])?;
    let accuracy = values::number_at(value, "accuracy").unwrap_or(10.0);
    Some(Position { latitude, longitude, accuracy })
}

/// What is set, as a dict.
fn describe(emulation: &Emulation) -> Value {
    let mut settings = serde_json::json!(emulation);
    if let Some(settings) = settings.as_object_mut() {
        settings.retain(|_, value| !value.is_null() && *value != false);
    }
    settings.into()
}

fn grant(request: &mut Request, args: &Arguments) -> Result<Value> {
    let names: Vec<String> = args.get("permissions")?;
    if !names.is_empty() {
        restore::reopen_page(request)?;
        let Some(origin) = request.session.tabs.url().and_then(Origin::of) else {
            bail!(Usage, "grant() is for the current origin, and no site is open. goto() it first.")
        };
        grant_to(request, &names, Some(&origin))?;
    }
    Ok(Value::list(request.session.tabs.granted_permissions().iter().map(|granted| {
        format!("{} for {}", granted.name, granted.origin.as_deref().unwrap_or("every site"))
    })))
}

/// With no `origin`, to every site.
pub fn grant_to(request: &mut Request, names: &[String], origin: Option<&Origin>) -> Result<()> {
    let wanted = names.iter().map(|name| GrantedPermission::new(name, origin));
    let wanted = wanted.collect::<Result<Vec<_>>>()?;
    let site = origin.map_or("every site".into(), Origin::to_string);
    allow_on_persons_computer(request, &format!("grant {} to {site}", names.join(", ")))?;
    request.page().grant(&wanted)
}

/// A window or a borrowed browser reaches a person's own clipboard and camera. The policy's rule
/// for JavaScript decides then.
fn allow_on_persons_computer(request: &mut Request, what: &str) -> Result<()> {
    if request.session.tabs.is_persons_browser()
        && request.guard.policy().javascript.needs_yes("javascript", what)?
    {
        request.page().wait_for_yes(what)?;
    }
    Ok(())
}

fn clipboard(request: &mut Request, args: &Arguments) -> Result<Value> {
    let text: Option<&str> = args.get("text")?;
    let verb = if text.is_some() { "set" } else { "read" };
    allow_on_persons_computer(request, &format!("{verb} the computer's clipboard"))?;
    let held = request.page().clipboard(text)?;
    if text.is_none() {
        return Ok(held.into());
    }
    request.notice(if request.session.tabs.is_persons_browser() {
        "The clipboard is the computer's own, which other sessions and programs share."
    } else {
        "The clipboard is the browser's, which its other sessions share."
    });
    Ok(Value::None)
}

fn init_script(request: &mut Request, args: &Arguments) -> Result<Value> {
    let source: Option<&str> = args.get("js")?;
    if args.get("reset")? {
        request.session.tabs.remove_init_scripts(0);
    }
    let Some(source) = source else {
        return Ok(Value::list(request.session.tabs.init_scripts().to_vec()));
    };
    request.page().add_init_script(source)?;
    if args.is_printed() {
        return Ok("Added. It runs from the next document on: reload() makes one.".into());
    }
    Ok(Value::None)
}
