//! The grammar of names, literals and comprehensions.

use super::Parsed;
use super::ast::{Collection, Comprehension, Expr, Loop, NONE, Piece};
use super::lexer::Kind;
use super::parser::Parser;
use super::scope::{Scope, ScopeKind};
use crate::script::USE_PYTHON;
use crate::script::Value;
use std::rc::Rc;

impl Parser<'_> {
    pub fn atom(&mut self) -> Parsed<Expr> {
        if let Kind::Text(_) = self.peek().kind {
            let pieces = self.pieces()?;
            return Ok(match pieces.as_slice() {
                [] => Expr::Constant("".into()),
                [Piece::Text(text)] => Expr::Constant(text.as_str().into()),
                _ => Expr::Format(pieces),
            });
        }
        let token = self.advance();
        Ok(match token.kind {
            Kind::Name(name) => Expr::Name(self.scope.slot(&name)),
            Kind::Number(number) => Expr::Constant(number),
            Kind::Bytes(mut bytes) => {
                while let Kind::Bytes(more) = &self.peek().kind {
                    bytes.extend(more);
                    self.advance();
                }
                Expr::Constant(Value::bytes(bytes))
            }
            Kind::Symbol("None" | "...") => NONE,
            Kind::Symbol(word @ ("True" | "False")) => Expr::Constant(Value::Bool(word == "True")),
            Kind::Symbol("(") if token.opens_comprehension => {
                self.comprehension(Collection::Generator, ")")?
            }
            Kind::Symbol("[") if token.opens_comprehension => {
                self.comprehension(Collection::List, "]")?
            }
            Kind::Symbol("{") if token.opens_comprehension => {
                self.comprehension(Collection::Set, "}")?
            }
            Kind::Symbol("(") if self.eat(")") => Expr::Tuple(Vec::new()),
            Kind::Symbol("(") => {
                let inner = self.tuple_of(Self::named_expression)?;
                self.expect(")")?;
                inner
            }
            Kind::Symbol("[") => {
                let mut items = Vec::new();
                self.separated("]", |parser| {
                    parser.starred(Self::named_expression).map(|item| items.push(item))
                })?;
                Expr::List(items)
            }
            Kind::Symbol("{") => self.dict_or_set()?,
            Kind::Symbol("yield") => {
                return token.reject(format!(
                    "generators are not supported: append to a list and return it. {USE_PYTHON}"
                ));
            }
            _ => {
                self.position -= 1;
                return self.unexpected("an expression");
            }
        })
    }

    /// Adjacent strings and the fields among them.
    fn pieces(&mut self) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        loop {
            match (self.advance().kind, pieces.last_mut()) {
                (Kind::Text(more), Some(Piece::Text(text))) => text.push_str(&more),
                (Kind::Text(text), _) => {
                    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)))
                }
                (Kind::FieldStart, _) => {
                    let value = self.expression_list()?;
                    let Kind::FieldSpec { conversion } = self.peek().kind else {
                        return self.unexpected("'}' (in an f-string, write {{ for a brace)");
                    };
                    self.advance();
                    pieces.push(Piece::Field {
                        value,
                        conversion,
                        spec: self.nested(Self::pieces)?,
                    });
                    self.advance();
                }
                _ => {
                    self.position -= 1;
                    return Ok(pieces);
                }
            }
        }
    }

    fn dict_or_set(&mut self) -> Parsed<Expr> {
        let (mut entries, mut members) = (Vec::new(), Vec::new());
        self.separated("}", |parser| {
            if members.is_empty() && parser.eat("**") {
                entries.push((None, parser.expression()?));
                return Ok(());
            }
            let first = if entries.is_empty() {
                parser.starred(Self::named_expression)?
            } else {
                parser.expression()?
            };
            if !entries.is_empty()
                || (members.is_empty() && parser.at(":") && !matches!(first, Expr::Star(_)))
            {
                parser.expect(":")?;
                entries.push((Some(first), parser.expression()?));
            } else {
                members.push(first);
            }
            Ok(())
        })?;
        Ok(if members.is_empty() { Expr::Dict(entries) } else { Expr::Set(members) })
    }

    /// After the opening bracket. A set turns out to be a dict at its colon.
    pub fn comprehension(&mut self, mut kind: Collection, close: &str) -> Parsed<Expr> {
        self.open_scope(Scope::new(ScopeKind::Comprehension));
        let (element, mut dict_value, mut loops) = (self.named_expression()?, NONE, Vec::new());
        if kind == Collection::Set && self.eat(":") {
            (kind, dict_value) = (Collection::Dict, self.expression()?);
        }
        while loops.is_empty() || self.at("for") || self.at("async") {
            self.eat("async");
            if self.at(",") {
                return self
                    .reject("put brackets around the tuple, or around the generator expression");
            }
            let target = self.loop_target()?;
            let own_scope = loops.is_empty().then(|| self.leave_scope());
            let items = self.nested(Self::disjunction)?;
            own_scope.into_iter().for_each(|scope| self.open_scope(scope));
            let mut conditions = Vec::new();
            while self.eat("if") {
                conditions.push(self.nested(Self::disjunction)?);
            }
            loops.push(Loop { target, items, conditions });
        }
        if self.at(",") {
            return self.reject(
                "a generator expression needs its own brackets when there are other arguments",
            );
        }
        self.expect(close)?;
        Ok(Expr::Comprehension(Rc::new(Comprehension {
            kind,
            layout: self.close_scope(),
            element,
            dict_value,
            loops,
        })))
    }
}
