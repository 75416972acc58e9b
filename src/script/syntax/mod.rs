//! From source text to a tree in which every name is a slot of its function's frame.

pub mod ast;
mod atoms;
mod expressions;
mod imports;
mod lexer;
mod literals;
mod outline;
mod parser;
mod scope;
mod statements;

pub use outline::{CallSite, Outline};

use super::eval::Globals;
use super::{MAX_SOURCE, Rejection};

type Parsed<T> = Result<T, Rejection>;

/// `host_names` are what an import from Playwright may ask for.
pub fn parse(
    source: &str,
    globals: &mut Globals,
    host_names: &[&'static str],
) -> Parsed<ast::Script> {
    parser::Parser::new(tokenize(source)?, globals, host_names).script()
}

pub fn outline(source: &str, host_names: &[&'static str]) -> Parsed<Outline> {
    let (mut globals, mut calls) = (Globals::default(), Vec::new());
    let mut parser = parser::Parser::new(tokenize(source)?, &mut globals, host_names);
    parser.call_sites = Some(&mut calls);
    let script = parser.script()?;
    Ok(Outline::new(&script, calls))
}

fn tokenize(source: &str) -> Parsed<Vec<lexer::Token>> {
    if source.len() > MAX_SOURCE {
        let message = format!(
            "scripts are limited to 1 MB, and this one has {} bytes. Put its data in a file and \
             read that with open().",
            source.len()
        );
        return Err(Rejection { line: 1, column: 1, message });
    }
    lexer::tokenize(source)
}
