//! The names that scripts start from: `page`, `ctx`, `ref` and `expect`.

use super::objects::{Locator, PlaywrightObject, locator_in};
use super::tab::page_tab;
use crate::bail;
use crate::base::Result;
use crate::script::{Args, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::params::Signature;
use crate::session::bindings::{Kind, Param};
use crate::session::request::Request;

pub struct Global {
    pub name: &'static str,
    pub doc: &'static str,
    definition: Definition,
}

enum Definition {
    Object(fn(&mut Request) -> Result<PlaywrightObject>),
    Function(&'static [Param], fn(&mut Request, &Arguments) -> Result<PlaywrightObject>),
}

pub const GLOBALS: &[Global] = &[
    Global {
        name: "page",
        doc: "The tab that was current when this script first used it, or that use() or new_tab() \
             chose since.",
        definition: Definition::Object(|request| {
            request.session.clients.keep_leftover_tab();
            Ok(PlaywrightObject::Page(page_tab(request)?))
        }),
    },
    Global {
        name: "ctx",
        doc: "The session's tabs and cookies.",
        definition: Definition::Object(|_| Ok(PlaywrightObject::Context)),
    },
    Global {
        name: "context",
        doc: "The same as ctx.",
        definition: Definition::Object(|_| Ok(PlaywrightObject::Context)),
    },
    Global {
        name: "sync_playwright",
        doc: "For a whole Playwright program: its launch() gives the session's browser.",
        definition: Definition::Function(&[], |_, _| Ok(PlaywrightObject::Playwright)),
    },
    Global {
        name: "async_playwright",
        doc: "The same as sync_playwright.",
        definition: Definition::Function(&[], |_, _| Ok(PlaywrightObject::Playwright)),
    },
    Global {
        name: "ref",
        doc: "A ref or a selector as a locator, as in ref('e12').inner_text().",
        definition: Definition::Function(
            &[Param::required("t", Kind::Target, "A ref or a selector")],
            locator_of_ref,
        ),
    },
    Global {
        name: "expect",
        doc: "Assertions about a locator or a page, which wait until they hold.",
        definition: Definition::Function(
            &[
                Param::required("actual", Kind::Any, "A locator or a page"),
                Param::optional("message", Kind::Any, "What a failure says first"),
            ],
            expect,
        ),
    },
];

pub fn find_global(name: &str) -> Option<&'static Global> {
    GLOBALS.iter().find(|global| global.name == name)
}

impl Global {
    /// `None` for a function.
    pub fn value(&self, request: &mut Request) -> Result<Option<Value>> {
        match self.definition {
            Definition::Object(get) => Ok(Some(get(request)?.into())),
            Definition::Function(..) => Ok(None),
        }
    }

    pub fn call(&self, request: &mut Request, args: Args) -> Result<Value> {
        let Definition::Function(params, run) = self.definition else {
            bail!(Usage, "{} is not a function.", self.name)
        };
        let args = Arguments::from_script(Signature::new(self.name, params), args)?;
        Ok(run(request, &args)?.into())
    }

    /// The name, with its parameters if it is a function.
    pub fn form(&self) -> String {
        match self.definition {
            Definition::Object(_) => self.name.to_owned(),
            Definition::Function(params, _) => Signature::new(self.name, params).to_string(),
        }
    }
}

fn locator_of_ref(request: &mut Request, args: &Arguments) -> Result<PlaywrightObject> {
    let locator = match locator_in(args.get("t")?) {
        Some(locator) => locator.clone(),
        None => Locator { target: args.target("t")?, tab: request.page().tab_id()? },
    };
    Ok(PlaywrightObject::Locator(locator))
}

fn expect(_: &mut Request, args: &Arguments) -> Result<PlaywrightObject> {
    let actual: &Value = args.get("actual")?;
    let about = match actual.payload() {
        Some(PlaywrightObject::Locator(locator)) => locator.clone(),
        Some(PlaywrightObject::Page(tab)) => Locator::page(tab),
        _ => bail!(
            Usage,
            "expect() takes a locator or a page, not a {}. Use assert.",
            actual.type_name()
        ),
    };
    let message = args.get::<Option<&Value>>("message")?.map(Value::to_string);
    Ok(PlaywrightObject::Assertions(about, message))
}
