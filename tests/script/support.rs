//! A host with no browser, and a thread to run it on.

use novi_browser::bail;
use novi_browser::base::{Budget, ErrorKind, Result};
use novi_browser::script::{
    self, Access, Args, Failure, Host, Interpreter, Object, Outcome, STACK_SIZE, Value,
};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub struct Session {
    pub interpreter: Interpreter,
    pub host: TestHost,
    /// The time limit of each run.
    pub allowed: Duration,
}

impl Session {
    pub fn run(&mut self, source: &str) -> std::result::Result<Value, Failure> {
        self.host.budget = Budget::new(self.allowed);
        self.host.printed.clear();
        self.interpreter.run(source, &mut self.host)
    }

    /// The repr of the final value, or else the error.
    pub fn show(&mut self, source: &str) -> String {
        self.run(source).map_or_else(|failure| failure.to_string(), |value| format!("{value:?}"))
    }
}

/// Runs `test` on a thread like a session's.
pub fn with_session(test: impl FnOnce(&mut Session) + Send) {
    let run = || {
        let allowed = Duration::from_secs(120);
        let host = TestHost {
            budget: Budget::new(allowed),
            printed: String::new(),
            log: Vec::new(),
            on_tick: None,
            cancels_on_tick: false,
            folder: Folder::new(),
        };
        test(&mut Session { interpreter: Interpreter::new(), host, allowed });
    };
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run).unwrap())
    });
}

/// Removed when dropped.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name =
            format!("script-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

pub struct TestHost {
    budget: Budget,
    pub printed: String,
    pub log: Vec<String>,
    on_tick: Option<Value>,
    pub cancels_on_tick: bool,
    pub folder: Folder,
}

impl Host for TestHost {
    fn budget(&self) -> Budget {
        self.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        vec!["click", "expect", "fail", "page", "snap"]
    }

    fn global(&mut self, name: &str) -> Outcome<Option<Value>> {
        Ok((name == "page").then(|| Value::object("Page", "<Page>", 7u8)))
    }

    fn call(&mut self, name: &str, args: Args) -> Outcome<Value> {
        match name {
            "snap" => Ok(Value::text_with("view", vec![("tree", "the tree".into())])),
            "fail" => {
                let kind: ErrorKind = serde_json::from_value(args.one(name)?.to_json()?).unwrap();
                Err(kind.error("It failed.").into())
            }
            _ => Ok(format!(
                "{name} {:?} {:?} loop={} final={}",
                args.positional, args.keywords, args.in_loop, args.is_final
            )
            .into()),
        }
    }

    fn attribute(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        match name {
            "url" => Ok(object.payload::<u8>().map(|number| format!("page {number}")).into()),
            "apply" => Ok(Value::method(Value::object("Page", "<Page>", 7u8), name)),
            _ => Err(object.lacks(name, ["url", "apply"])),
        }
    }

    fn call_method(&mut self, object: &Object, name: &str, args: Args) -> Outcome<Value> {
        match name {
            "apply" => script::call(&args.one(name)?, vec!["event".into()], self),
            "on_tick" => Ok(self.on_tick.replace(args.one(name)?).into()),
            _ => Err(object.lacks(name, ["url", "apply"])),
        }
    }

    fn contents(&mut self, _: &Object) -> Outcome<Option<Value>> {
        Ok(Some(Value::list(["a", "b"])))
    }

    fn enter(&mut self, _: &Object) -> Outcome<Value> {
        Ok("entered".into())
    }

    fn exit(&mut self, _: &Object, failed: bool) -> Outcome<()> {
        self.log.push(format!("exit failed={failed}"));
        Ok(())
    }

    fn print(&mut self, text: &str) {
        self.printed.push_str(text);
    }

    fn print_error(&mut self, text: &str) {
        self.log.push(format!("stderr {text}"));
    }

    fn environment(&self) -> Vec<(String, String)> {
        vec![("CITY".into(), "Seoul".into())]
    }

    fn sleep(&mut self, span: Duration, in_loop: bool) -> Result<()> {
        self.log.push(format!("sleep {span:?} loop={in_loop}"));
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        if self.cancels_on_tick {
            self.budget.cancel();
        }
        if let Some(handler) = self.on_tick.take() {
            script::call(&handler, Vec::new(), self)?;
        }
        Ok(())
    }

    fn open(&mut self, path: &str, access: Access) -> Result<PathBuf> {
        if path.starts_with('/') || path.contains(['\\', ':']) || path.contains("..") {
            bail!(Refused, "No {access:?} outside the folder.");
        }
        Ok(self.folder.0.join(path))
    }

    fn help(&mut self, topic: Option<&str>) -> Result<String> {
        Ok(format!("help on {topic:?}"))
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
