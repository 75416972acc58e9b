//! What must hold for any input to each of our parsers. A module's `check` panics if it does not.
//!
//! `seeds/` has a folder for each module: starting points for the fuzzer, and the inputs that once
//! failed. An ordinary `cargo test` checks them all.

pub mod cdp;
pub mod client_config;
pub mod cookies;
pub mod http;
pub mod json_rpc;
pub mod ledger;
pub mod native;
pub mod page_text;
pub mod recipe;
pub mod relay;
pub mod route;
pub mod rows;
pub mod script;
pub mod script_library;
pub mod selector;
pub mod snapshot;
pub mod totp;

/// The whole of a program in `fuzz_targets/`. Built without cargo-fuzz, it checks the files that it
/// is given.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $crate::$name::check(bytes));

        #[cfg(not(fuzzing))]
        fn main() {
            std::env::args_os()
                .skip(1)
                .for_each(|path| $crate::$name::check(&std::fs::read(path).unwrap()));
        }
    };
}

#[cfg(test)]
mod seeds {
    macro_rules! tests {
        ($($name:ident),*) => {$(
            #[test]
            fn $name() {
                let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/", stringify!($name));
                for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                    println!("{}", path.display());
                    crate::$name::check(&std::fs::read(path).unwrap());
                }
            }
        )*};
    }

    tests!(
        cdp,
        client_config,
        cookies,
        http,
        json_rpc,
        ledger,
        native,
        page_text,
        recipe,
        relay,
        route,
        rows,
        script,
        script_library,
        selector,
        snapshot,
        totp
    );
}
