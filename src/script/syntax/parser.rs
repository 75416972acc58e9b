//! The parser's cursor, scopes and depth. The grammar is in `statements`, `imports`, `expressions`
//! and `atoms`.

use super::Parsed;
use super::ast::{Expr, Layout, Script, Statement, Stmt};
use super::lexer::{Kind, Token};
use super::scope::{Binding, Scope, ScopeKind};
use crate::script::USE_PYTHON;
use crate::script::eval::Globals;
use crate::script::limits::MAX_DEPTH;
use std::rc::Rc;

/// Chains such as `a + b + c` and `a.b().c()` make the tree taller without looking nested, so they
/// get more room.
const MAX_HEIGHT: usize = 5 * MAX_DEPTH;

pub fn too_deep() -> String {
    format!("nesting is limited to {MAX_DEPTH} levels. Split this up with variables or functions.")
}

pub struct Parser<'a> {
    /// Ends in `Kind::End`, which the cursor never passes.
    tokens: Vec<Token>,
    pub position: usize,
    pub scope: Scope,
    pub outer_scopes: Vec<Scope>,
    globals: &'a mut Globals,
    pub host_names: &'a [&'static str],
    /// Collected only for an outline.
    pub call_sites: Option<&'a mut Vec<super::CallSite>>,
    depth: usize,
    /// No node of the current chain lies deeper than this.
    height: usize,
}

impl<'a> Parser<'a> {
    pub fn new(
        tokens: Vec<Token>,
        globals: &'a mut Globals,
        host_names: &'a [&'static str],
    ) -> Self {
        let scope = Scope::new(ScopeKind::Script);
        Self {
            tokens,
            position: 0,
            scope,
            outer_scopes: Vec::new(),
            globals,
            host_names,
            call_sites: None,
            depth: 0,
            height: 0,
        }
    }

    pub fn script(mut self) -> Parsed<Script> {
        let mut body = Vec::new();
        while !matches!(self.peek().kind, Kind::End) {
            self.statement(&mut body)?;
        }
        let mut result = None;
        if let Some(Statement { line, kind: Stmt::Expr(mut last) }) =
            body.pop_if(|last| matches!(last.kind, Stmt::Expr(_)))
        {
            if let Expr::Call(call) = &mut last {
                (call.is_final, call.is_unused) = (true, false);
            }
            result = Some((last, line));
        }
        Ok(Script { layout: self.scope.finish(None, self.globals), body, result })
    }

    pub fn token_at(&self, position: usize) -> &Token {
        &self.tokens[position.min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token {
        self.token_at(self.position)
    }

    pub fn advance(&mut self) -> Token {
        self.position += 1;
        self.token_at(self.position - 1).clone()
    }

    /// The keyword or punctuation this far ahead, or the empty string.
    pub fn symbol(&self, ahead: usize) -> &'static str {
        if let Kind::Symbol(symbol) = self.token_at(self.position + ahead).kind {
            symbol
        } else {
            ""
        }
    }

    pub fn at(&self, symbol: &str) -> bool {
        self.symbol(0) == symbol
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("'{symbol}'")) }
    }

    /// Parses what follows `symbol`, if that comes next.
    pub fn after<T>(
        &mut self,
        symbol: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(symbol).then(|| parse(self)).transpose()
    }

    /// Parses items with commas between them, and then `close`.
    pub fn separated(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && !self.at(close) {
                return self.unexpected(&format!("',' or '{close}'"));
            }
        }
        Ok(())
    }

    pub fn name(&mut self) -> Parsed<Rc<str>> {
        let Kind::Name(name) = self.peek().kind.clone() else { return self.unexpected("a name") };
        self.position += 1;
        Ok(name)
    }

    pub fn reject<T>(&self, message: impl Into<String>) -> Parsed<T> {
        self.peek().reject(message)
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let found = self.peek().kind.describe();
        self.reject(format!("invalid syntax: expected {wanted}, found {found}"))
    }

    /// Every recursion of the parser goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > MAX_DEPTH {
            return self.reject(too_deep());
        }
        self.depth += 1;
        let parsed = self.chain(parse);
        self.depth -= 1;
        parsed
    }

    /// Parses a run of operators or trailers, each of which calls `link`.
    pub fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.height, self.depth);
        let parsed = parse(self);
        self.height = self.height.max(outer);
        parsed
    }

    pub fn link(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT {
            return self.reject(format!(
                "a chain is limited to {MAX_HEIGHT} operations. Split it up, or use a list."
            ));
        }
        Ok(())
    }

    pub fn open_scope(&mut self, scope: Scope) {
        self.outer_scopes.push(std::mem::replace(&mut self.scope, scope));
    }

    pub fn leave_scope(&mut self) -> Scope {
        let outer = self.outer_scopes.pop().unwrap_or_else(|| Scope::new(ScopeKind::Script));
        std::mem::replace(&mut self.scope, outer)
    }

    pub fn close_scope(&mut self) -> Rc<Layout> {
        self.leave_scope().finish(Some(&mut self.scope), self.globals)
    }

    /// Checks that `target`, which began at token `start`, can be assigned to, and makes its names
    /// local.
    pub fn declare(&mut self, target: &Expr, start: usize) -> Parsed<()> {
        match target {
            Expr::Name(slot) => _ = self.scope.bind(*slot, Binding::Own),
            Expr::Index(_) | Expr::Slice(_) => {}
            Expr::List(items) | Expr::Tuple(items) => {
                if items.iter().filter(|item| matches!(item, Expr::Star(_))).count() > 1 {
                    return self
                        .token_at(start)
                        .reject("an assignment can have only one starred name");
                }
                for item in items {
                    self.declare(if let Expr::Star(inner) = item { inner } else { item }, start)?;
                }
            }
            Expr::Attribute(..) => {
                return self.token_at(start).reject(format!(
                    "attributes cannot be assigned to: keep the value in a dict. {USE_PYTHON}"
                ));
            }
            _ => {
                return self
                    .token_at(start)
                    .reject("this cannot be assigned to. To compare, use ==.");
            }
        }
        Ok(())
    }
}
