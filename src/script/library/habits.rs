//! Modules that Playwright programs import and that have little to do here: type names, and
//! `asyncio`, whose calls have all finished by the time that they are awaited.

use super::modules::Module;
use super::{has_word, time};
use crate::script::error::Class;
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::Native;
use crate::script::{Outcome, Value};

const TYPING_NAMES: &str = "Any Awaitable Callable Coroutine DefaultDict Dict Final Generator \
    Iterable Iterator List Literal Mapping NoReturn Optional Sequence Set Tuple Type Union";
const PLAYWRIGHT_TYPES: &str = "APIRequestContext APIResponse Browser BrowserContext BrowserType \
    ConsoleMessage Cookie Dialog Download ElementHandle FileChooser Frame FrameLocator JSHandle \
    Keyboard Locator Mouse Page Playwright Request Response Route ViewportSize";

/// The host offers the rest of its names.
pub static PLAYWRIGHT: Module = Module::of_constants("playwright", |name| match name {
    "TimeoutError" => Some(Value::Class(Class::TimeoutError)),
    "Error" => Some(Value::Class(Class::BrowserError)),
    _ => has_word(PLAYWRIGHT_TYPES, name).then(|| Value::native(TypeHint)),
});

pub static TYPING: Module = Module {
    name: "typing",
    functions: "cast",
    call: |_, name, args| args.bind(name, ["typ", "val"], []).map(|([_, value], [])| value),
    constant: |name| match name {
        "TYPE_CHECKING" => Some(false.into()),
        _ => has_word(TYPING_NAMES, name).then(|| Value::native(TypeHint)),
    },
};

pub static FUTURE: Module =
    Module::of_constants("__future__", |name| (name == "annotations").then_some(Value::None));

pub static ASYNCIO: Module = Module {
    name: "asyncio",
    functions: "run sleep gather",
    call: |vm, name, args| match name {
        "sleep" => (time::MODULE.call)(vm, name, args),
        "gather" => args.rest(name).map(Value::list),
        _ => args.one(name),
    },
    constant: |name| (name == "TimeoutError").then_some(Value::Class(Class::TimeoutError)),
};

/// A name for annotations. It also serves in an alias, as in `Row = Dict[str, Any] | None`.
struct TypeHint;

impl Native for TypeHint {
    fn type_name(&self) -> &'static str {
        "type hint"
    }

    fn item(&self, _: &Value) -> Option<Outcome<Value>> {
        Some(Ok(Value::native(Self)))
    }

    fn operate(&self, op: BinaryOp, _: &Value, _: &Value) -> Outcome<Option<Value>> {
        Ok((op == BinaryOp::Or).then(|| Value::native(Self)))
    }
}
