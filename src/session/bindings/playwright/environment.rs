//! Playwright's forms of `emulate`, `grant` and `init_script`. Each holds for the whole session,
//! also when it is called on one page.

use super::members::{Handler, Member};
use super::objects::{Locator, ObjectKind};
use super::params::{NO_WAIT_AFTER, TIMEOUT};
use super::tab::act;
use crate::base::{ErrorKind, Origin, text};
use crate::page::{Action, ClickOptions, Device};
use crate::script::{Access, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::helpers::{grant_to, read_emulation};
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use crate::{bail, refuse};

const CONTEXT: &[ObjectKind] = &[ObjectKind::BrowserContext];

const SCRIPT: &[Param] = &[
    Param::optional("script", Kind::Text, "The JavaScript"),
    Param::optional("path", Kind::Text, "A file that holds it").keyword_only(),
];

pub const fn option(name: &'static str, kind: Kind, help: &'static str) -> Param {
    Param::optional(name, kind, help).keyword_only()
}

pub const COLOR_SCHEME: Param = option("color_scheme", Kind::Text, "light, dark or null");
pub const REDUCED_MOTION: Param =
    option("reduced_motion", Kind::Text, "reduce, no-preference or null");
pub const FORCED_COLORS: Param = option("forced_colors", Kind::Text, "active, none or null");

pub const MEMBERS: &[Member] = &[
    Member::property(
        &[ObjectKind::Playwright],
        "devices",
        "The devices of emulate, by name, as options for new_context.",
        Handler::Context(devices),
    ),
    Member::method(
        &[ObjectKind::Page],
        "emulate_media",
        &[
            option("media", Kind::Text, "screen, print or null"),
            COLOR_SCHEME,
            REDUCED_MOTION,
            FORCED_COLORS,
        ],
        "As the helper emulate, for all of the session's tabs.",
        Handler::Tab(|request, _, args| emulate(request, args)),
    ),
    Member::method(
        CONTEXT,
        "set_offline",
        &[Param::required("offline", Kind::Bool, "Whether every request fails")],
        "As emulate(offline=).",
        Handler::Context(emulate),
    ),
    Member::method(
        CONTEXT,
        "set_geolocation",
        &[Param::optional("geolocation", Kind::Map, "latitude, longitude and accuracy")],
        "As emulate(geolocation=), which grants the permission too. None undoes it.",
        Handler::Context(set_geolocation),
    ),
    Member::method(
        CONTEXT,
        "grant_permissions",
        &[
            Param::required("permissions", Kind::Texts, "Such as notifications or camera"),
            option("origin", Kind::Text, "The site that gets them; by default every one"),
        ],
        "As the helper grant.",
        Handler::Context(grant_permissions),
    ),
    Member::method(
        CONTEXT,
        "clear_permissions",
        &[],
        "Take back what the session has granted.",
        Handler::Context(|request, _| {
            request.session.tabs.revoke_permissions(0);
            Ok(Value::None)
        }),
    ),
    Member::method(
        CONTEXT,
        "add_init_script",
        SCRIPT,
        "As the helper init_script.",
        Handler::Context(add_init_script),
    ),
    Member::method(
        &[ObjectKind::Page],
        "add_init_script",
        SCRIPT,
        "As the helper init_script, for all of the session's tabs.",
        Handler::Tab(|request, _, args| add_init_script(request, args)),
    ),
    Member::on_element(
        "tap",
        &[
            option("position", Kind::Map, "x and y from the element's top left"),
            Param::flag("force", false, "Skip the checks").keyword_only(),
            NO_WAIT_AFTER,
            TIMEOUT,
        ],
        "Tap it, on an emulated touch screen. There click() taps too.",
        Handler::Locator(tap),
    ),
];

fn devices(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    let browser = request.page().own_user_agent()?;
    Ok(Value::dict(Device::all().map(|device| {
        let options = serde_json::json!({
            "user_agent": device.user_agent(&browser),
            "viewport": device.viewport,
            "device_scale_factor": device.pixel_ratio,
            "is_mobile": device.is_mobile(),
            "has_touch": device.is_mobile(),
            "default_browser_type": "chromium",
        });
        (device.name, options.into())
    })))
}

fn emulate(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let mut wanted = request.session.tabs.emulation().clone();
    read_emulation(args, &mut wanted)?;
    Ok(request.page().emulate(wanted)?.into())
}

fn set_geolocation(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let mut wanted = request.session.tabs.emulation().clone();
    wanted.geolocation = None;
    read_emulation(args, &mut wanted)?;
    Ok(request.page().emulate(wanted)?.into())
}

fn grant_permissions(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let origin = args.get::<Option<&str>>("origin")?.map(|url| {
        Origin::of(url).ok_or_else(|| args.misfit("origin", "such as https://shop.example"))
    });
    let names: Vec<String> = args.get("permissions")?;
    Ok(grant_to(request, &names, origin.transpose()?.as_ref())?.into())
}

fn add_init_script(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let source = match (args.get::<Option<&str>>("script")?, args.get::<Option<&str>>("path")?) {
        (Some(script), None) => script.to_owned(),
        (None, Some(name)) => {
            let path = request.allowed_path(name, Access::Read)?;
            let bytes = crate::session::files::read(&path)?;
            text::decode(&bytes)
                .map_err(|why| ErrorKind::File.error(format!("Cannot read {name}: {why}.")))?
        }
        _ => bail!(Usage, "add_init_script() takes either a script or path=."),
    };
    Ok(request.page().add_init_script(&source)?.into())
}

fn tap(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    if !request.session.tabs.emulation().touch {
        refuse!("there is no touch screen. Use emulate(device='phone') first, or click().");
    }
    let position = args.get::<Option<&Value>>("position")?.map(values::point).transpose()?;
    let options = ClickOptions { position, force: args.get("force")?, ..ClickOptions::default() };
    act(request, &this.tab, args, &Action::Click { target: this.target.clone(), options })
}
