//! The grammar of statements.

use super::Parsed;
use super::ast::{BinaryOp, Block, Code, Expr, Handler, NONE, Parameters, Statement, Stmt, Try};
use super::lexer::{Kind, RUN_JAVASCRIPT};
use super::parser::Parser;
use super::scope::{Binding, Scope, ScopeKind};
use crate::script::USE_PYTHON;
use crate::script::limits::Charge;
use std::rc::Rc;

/// Roughly what one token becomes in the tree.
const BYTES_PER_TOKEN: usize = 32;

impl Parser<'_> {
    /// Parses one compound statement or one line of simple ones.
    pub fn statement(&mut self, block: &mut Block) -> Parsed<()> {
        let line = self.peek().line;
        // Nothing here is asynchronous, so `async` means as little as `await`.
        if matches!(self.symbol(1), "def" | "for" | "with") {
            self.eat("async");
        }
        let kind = match self.symbol(0) {
            "if" => self.if_statement()?,
            "while" => {
                self.advance();
                Stmt::While(
                    self.named_expression()?,
                    self.loop_body()?,
                    self.optional_block("else")?,
                )
            }
            "for" => {
                let (target, items) = (self.loop_target()?, self.expression_list()?);
                Stmt::For {
                    target,
                    items,
                    body: self.loop_body()?,
                    otherwise: self.optional_block("else")?,
                }
            }
            "try" => self.try_statement()?,
            "with" => {
                self.advance();
                let parenthesized = self.opens_with_items() && self.eat("(");
                self.with_items(parenthesized)?
            }
            "def" => {
                self.advance();
                let name = self.name()?;
                let slot = self.scope.declare(&name, Binding::Own);
                self.expect("(")?;
                Stmt::Assign(vec![Expr::Name(slot)], self.function(name, false)?)
            }
            _ => return self.simple_line(block),
        };
        block.push(Statement { line, kind });
        Ok(())
    }

    fn block(&mut self) -> Parsed<Block> {
        if self.at("=") {
            return self.reject("invalid syntax: to compare, use ==");
        }
        self.expect(":")?;
        self.nested(|parser| {
            let mut block = Vec::new();
            if !matches!(parser.peek().kind, Kind::Newline) {
                return parser.simple_line(&mut block).map(|()| block);
            }
            parser.advance();
            if !matches!(parser.peek().kind, Kind::Indent) {
                return parser.reject("expected an indented block");
            }
            parser.advance();
            while !matches!(parser.peek().kind, Kind::Dedent) {
                parser.statement(&mut block)?;
            }
            parser.advance();
            Ok(block)
        })
    }

    fn optional_block(&mut self, keyword: &str) -> Parsed<Block> {
        Ok(self.after(keyword, Self::block)?.unwrap_or_default())
    }

    fn loop_body(&mut self) -> Parsed<Block> {
        self.scope.loops += 1;
        let body = self.block()?;
        self.scope.loops -= 1;
        Ok(body)
    }

    fn if_statement(&mut self) -> Parsed<Stmt> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.at("elif") {
            branches.push((self.advance().line, self.named_expression()?, self.block()?));
        }
        Ok(Stmt::If(branches, self.optional_block("else")?))
    }

    fn try_statement(&mut self) -> Parsed<Stmt> {
        self.advance();
        let (body, mut handlers) = (self.block()?, Vec::new());
        while self.eat("except") {
            let classes = (!self.at(":")).then(|| self.expression()).transpose()?;
            let name =
                self.after("as", Self::name)?.map(|name| self.scope.declare(&name, Binding::Own));
            handlers.push(Handler { classes, name, body: self.block()? });
        }
        if handlers.is_empty() && !self.at("finally") {
            return self.unexpected("'except' or 'finally'");
        }
        let (otherwise, finally) = (self.optional_block("else")?, self.optional_block("finally")?);
        Ok(Stmt::Try(Box::new(Try { body, handlers, otherwise, finally })))
    }

    /// Whether this is `(a as b, c):`, and not an expression that starts with a bracket.
    fn opens_with_items(&self) -> bool {
        let mut depth = 0;
        let close = (0..).find(|&ahead| {
            depth += i32::from(self.symbol(ahead) == "(") - i32::from(self.symbol(ahead) == ")");
            depth <= 0
        });
        close.is_some_and(|ahead| ahead > 0 && self.symbol(ahead + 1) == ":")
    }

    fn with_items(&mut self, parenthesized: bool) -> Parsed<Stmt> {
        let manager = self.expression()?;
        let start = self.position + 1;
        let target = self.after("as", Self::expression)?;
        target.iter().try_for_each(|target| self.declare(target, start))?;
        let body = if self.eat(",") && !self.at(")") {
            vec![Statement {
                line: self.peek().line,
                kind: self.nested(|parser| parser.with_items(parenthesized))?,
            }]
        } else {
            if parenthesized {
                self.expect(")")?;
            }
            self.block()?
        };
        Ok(Stmt::With { manager, target, body })
    }

    /// From the first parameter on.
    pub fn function(&mut self, name: Rc<str>, is_lambda: bool) -> Parsed<Expr> {
        let (start, line) = (self.position, self.peek().line);
        let (parameters, scope) = self.parameters(is_lambda)?;
        self.after("->", Self::expression)?;
        self.open_scope(scope);
        let body = if is_lambda {
            vec![Statement { line, kind: Stmt::Return(self.expression()?) }]
        } else {
            self.block()?
        };
        let _charge = Charge::new((self.position - start) * BYTES_PER_TOKEN);
        Ok(Expr::Function(Rc::new(Code {
            name,
            parameters,
            layout: self.close_scope(),
            body,
            _charge,
        })))
    }

    fn parameters(&mut self, is_lambda: bool) -> Parsed<(Parameters, Scope)> {
        let (start, mut parameters, mut after_star) = (self.position, Parameters::default(), false);
        let (mut names, mut starred) = (Vec::new(), Vec::new());
        let annotated_name = |parser: &mut Self| {
            let name = parser.name()?;
            if !is_lambda {
                parser.after(":", Self::expression)?;
            }
            Ok(name)
        };
        self.separated(if is_lambda { ":" } else { ")" }, |parser| {
            if parameters.has_keywords {
                return parser.reject("no parameter may follow **");
            } else if parser.eat("/") {
                parameters.positional_only = parameters.positional;
            } else if parser.eat("**") {
                parameters.has_keywords = true;
                starred.push(annotated_name(parser)?);
            } else if !after_star && parser.eat("*") {
                (after_star, parameters.has_rest) = (true, !parser.at(","));
                starred.extend(parameters.has_rest.then(|| annotated_name(parser)).transpose()?);
            } else {
                names.push(annotated_name(parser)?);
                let default = parser.after("=", Self::expression)?;
                if !after_star
                    && default.is_none()
                    && matches!(parameters.defaults.last(), Some(Some(_)))
                {
                    return parser
                        .reject("a parameter without a default follows one with a default");
                }
                parameters.defaults.push(default);
                parameters.positional += usize::from(!after_star);
            }
            Ok(())
        })?;
        let mut scope = Scope::new(ScopeKind::Function);
        for (slot, name) in names.iter().chain(&starred).enumerate() {
            if scope.declare(name, Binding::Own) != slot {
                return self
                    .token_at(start)
                    .reject(format!("the parameter '{name}' is named twice"));
            }
        }
        Ok((parameters, scope))
    }

    fn simple_line(&mut self, block: &mut Block) -> Parsed<()> {
        loop {
            let (start, line) = (self.position, self.peek().line);
            let kind = self
                .simple_statement()
                .map_err(|error| self.foreign_statement(start).err().unwrap_or(error))?;
            block.push(Statement { line, kind });
            let more = self.eat(";");
            if matches!(self.peek().kind, Kind::Newline) {
                self.advance();
                return Ok(());
            } else if !more {
                self.foreign_statement(start)?;
                return self.unexpected("the end of the statement");
            }
        }
    }

    /// Says more than "invalid syntax" of a statement that belongs to another language or version.
    fn foreign_statement(&self, start: usize) -> Parsed<()> {
        let (first, second) = (self.token_at(start), &self.token_at(start + 1).kind);
        let Kind::Name(word) = &first.kind else { return Ok(()) };
        match (&**word, second) {
            (_, Kind::Symbol("=" | ".")) => Ok(()),
            ("const" | "let" | "var" | "function", _) => first.reject(format!(
                "`{word}` is JavaScript, and scripts are Python: write `name = value` or `def`. \
                 {RUN_JAVASCRIPT}"
            )),
            ("match", _) => {
                first.reject(format!("`match` is not supported: use if and elif. {USE_PYTHON}"))
            }
            ("print", Kind::Text(_) | Kind::Name(_) | Kind::Number(_)) => {
                first.reject("write print(...), with brackets")
            }
            _ => Ok(()),
        }
    }

    fn at_statement_end(&self) -> bool {
        self.at(";") || matches!(self.peek().kind, Kind::Newline)
    }

    fn simple_statement(&mut self) -> Parsed<Stmt> {
        let keyword = self.symbol(0);
        let first = self.advance();
        Ok(match keyword {
            "pass" => Stmt::Pass,
            "break" | "continue" if self.scope.loops == 0 => {
                return first.reject(format!("'{keyword}' outside a loop"));
            }
            "break" => Stmt::Break,
            "continue" => Stmt::Continue,
            "return" if self.scope.kind == ScopeKind::Script => {
                return first.reject(
                    "'return' outside a function: end the script with the value, or print it",
                );
            }
            "return" => {
                Stmt::Return(if self.at_statement_end() { NONE } else { self.expression_list()? })
            }
            "raise" if self.at_statement_end() => Stmt::Raise(None),
            "raise" => {
                let exception = self.expression()?;
                self.after("from", Self::expression)?;
                Stmt::Raise(Some(exception))
            }
            "assert" => Stmt::Assert(self.expression()?, self.after(",", Self::expression)?),
            "del" => {
                let (start, targets) = (self.position, self.expression_list()?);
                self.declare(&targets, start)?;
                Stmt::Delete(targets)
            }
            "global" => self.declaration(Binding::Global)?,
            "nonlocal" if self.outer_scopes.len() < 2 => {
                return first.reject("no outer function here: use `global`");
            }
            "nonlocal" => self.declaration(Binding::Nonlocal)?,
            "import" => self.import()?,
            "from" => self.import_from()?,
            "class" => {
                return first.reject(format!(
                    "classes are not supported: use dicts and functions. {USE_PYTHON}"
                ));
            }
            "@" => {
                return first.reject(
                    format!("decorators are not supported: write `f = decorator(f)` after the def. {USE_PYTHON}"),
                );
            }
            "//" => return first.reject("comments start with # in Python"),
            "if" | "for" | "while" | "try" | "with" | "def" => {
                return first.reject(format!(
                    "'{keyword}' must start a line of its own, not follow ';' or ':'"
                ));
            }
            _ if matches!(first.kind, Kind::Indent) => return first.reject("unexpected indent"),
            _ => {
                self.position -= 1;
                self.assignment()?
            }
        })
    }

    fn declaration(&mut self, binding: Binding) -> Parsed<Stmt> {
        loop {
            let name = self.name()?;
            let slot = self.scope.slot(&name);
            if self.scope.bind(slot, binding) != binding && self.scope.kind != ScopeKind::Script {
                return self
                    .token_at(self.position - 1)
                    .reject(format!("'{name}' is assigned before this declaration"));
            }
            if !self.eat(",") {
                return Ok(Stmt::Pass);
            }
        }
    }

    /// Or a bare expression.
    fn assignment(&mut self) -> Parsed<Stmt> {
        let mut start = self.position;
        let mut value = self.expression_list()?;
        let augmented = self.symbol(0).strip_suffix('=');
        if let Some(&(op, ..)) =
            BinaryOp::ALL.iter().find(|(_, symbol, _)| Some(*symbol) == augmented)
        {
            if matches!(value, Expr::List(_) | Expr::Tuple(_)) {
                return self.reject("only one target can be updated at a time");
            }
            self.declare(&value, start)?;
            self.advance();
            return Ok(Stmt::Update {
                target: value,
                op,
                value: self.expression_list()?,
                in_place: true,
            });
        }
        if self.after(":", Self::expression)?.is_some() && !self.at("=") {
            return self.declare(&value, start).map(|()| Stmt::Pass);
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            self.declare(&value, start)?;
            start = self.position;
            targets.push(std::mem::replace(&mut value, self.expression_list()?));
        }
        Ok(match (targets.as_slice(), value) {
            ([], mut value) => {
                if let Expr::Call(call) = &mut value {
                    call.is_unused = true;
                }
                Stmt::Expr(value)
            }
            (&[Expr::Name(slot)], Expr::Binary(op, operands)) if matches!(operands[0], Expr::Name(left) if left == slot) =>
            {
                let [target, value] = *operands;
                Stmt::Update { target, op, value, in_place: false }
            }
            (_, value) => Stmt::Assign(targets, value),
        })
    }
}
