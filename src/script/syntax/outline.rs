//! What can be told of a script without running it.

use super::ast::{Call, Expr, Piece, Script, Stmt};
use super::scope::Scope;

#[derive(Debug, Default)]
pub struct Outline {
    /// The text that is the first statement, if there is one.
    pub docstring: String,
    /// Every call by name, in any scope, in the order in which the calls end.
    pub calls: Vec<CallSite>,
    /// Where each top-level statement starts.
    pub statement_lines: Vec<u32>,
    /// The first top-level `if`, loop or `try`, after which not all that is written need run.
    pub first_branch: Option<u32>,
}

#[derive(Debug)]
pub struct CallSite {
    pub name: String,
    pub is_method: bool,
    pub argument_count: usize,
    /// The text that its first argument is known to start with.
    pub leading_text: String,
    /// That text is the whole argument.
    pub is_literal: bool,
}

impl Outline {
    pub(super) fn new(script: &Script, calls: Vec<CallSite>) -> Self {
        let docstring = match script.body.first().map(|first| &first.kind) {
            Some(Stmt::Expr(Expr::Constant(value))) => value.as_str().unwrap_or_default().into(),
            _ => String::new(),
        };
        let lines = script.body.iter().map(|statement| statement.line);
        let first_branch = script.body.iter().find(|statement| {
            matches!(
                statement.kind,
                Stmt::If(..) | Stmt::While(..) | Stmt::For { .. } | Stmt::Try(_)
            )
        });
        Self {
            docstring,
            calls,
            statement_lines: lines.chain(script.result.as_ref().map(|(_, line)| *line)).collect(),
            first_branch: first_branch.map(|statement| statement.line),
        }
    }
}

impl CallSite {
    pub(super) fn of(call: &Call, scope: &Scope) -> Option<Self> {
        let (name, is_method) = match &call.callee {
            Expr::Name(slot) => (scope.name(*slot), false),
            Expr::Attribute(_, name) => (&**name, true),
            _ => return None,
        };
        let first = call.positional.first();
        Some(Self {
            name: name.into(),
            is_method,
            argument_count: call.positional.len() + call.keywords.len(),
            leading_text: first.and_then(leading_text).unwrap_or_default().into(),
            is_literal: matches!(first, Some(Expr::Constant(value)) if value.as_str().is_some()),
        })
    }
}

fn leading_text(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Constant(value) => value.as_str(),
        Expr::Format(pieces) if let Some(Piece::Text(text)) = pieces.first() => Some(text),
        Expr::Binary(_, sides) => leading_text(&sides[0]),
        _ => None,
    }
}
