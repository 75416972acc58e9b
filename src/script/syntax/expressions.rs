//! The grammar of operators, calls and subscripts.

use super::Parsed;
use super::ast::{BinaryOp, Call, Collection, CompareOp, Expr, NONE, UnaryOp};
use super::lexer::Kind;
use super::parser::Parser;
use super::scope::{Binding, ScopeKind};

impl Parser<'_> {
    /// One expression, or several as a tuple with no brackets.
    pub fn expression_list(&mut self) -> Parsed<Expr> {
        self.tuple_of(Self::expression)
    }

    pub fn tuple_of(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let (start, first) = (self.position, self.starred(item)?);
        if !self.at(",") {
            if let Expr::Star(_) = first {
                return self
                    .token_at(start)
                    .reject("a starred expression needs a list or tuple around it");
            }
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",")
            && !matches!(self.symbol(0), "=" | ":" | ";" | ")" | "]" | "in")
            && !matches!(self.peek().kind, Kind::Newline | Kind::FieldSpec { .. })
        {
            items.push(self.starred(item)?);
        }
        Ok(Expr::Tuple(items))
    }

    pub fn starred(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.eat("*") { Ok(Expr::Star(Box::new(item(self)?))) } else { item(self) }
    }

    /// From `for` to `in`.
    pub fn loop_target(&mut self) -> Parsed<Expr> {
        self.expect("for")?;
        let (start, target) =
            (self.position, self.tuple_of(|parser| parser.nested(Self::primary))?);
        self.declare(&target, start)?;
        self.expect("in")?;
        Ok(target)
    }

    /// An expression that may be `name := value`.
    pub fn named_expression(&mut self) -> Parsed<Expr> {
        if self.symbol(1) != ":=" {
            return self.expression();
        }
        let name = self.name()?;
        self.advance();
        // In a comprehension, the name belongs to the function around it.
        for scope in std::iter::once(&mut self.scope).chain(self.outer_scopes.iter_mut().rev()) {
            if scope.kind != ScopeKind::Comprehension {
                scope.declare(&name, Binding::Own);
                break;
            }
        }
        Ok(Expr::Walrus(self.scope.slot(&name), Box::new(self.expression()?)))
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            if parser.eat("lambda") {
                return parser.function("<lambda>".into(), true);
            }
            let value = parser.disjunction()?;
            let Some(condition) = parser.after("if", Self::disjunction)? else { return Ok(value) };
            parser.expect("else")?;
            Ok(Expr::Conditional(Box::new([condition, value, parser.expression()?])))
        })
    }

    pub fn disjunction(&mut self) -> Parsed<Expr> {
        self.joined("or", Expr::Or, |parser| parser.joined("and", Expr::And, Self::inversion))
    }

    fn joined(
        &mut self,
        word: &str,
        node: fn(Vec<Expr>) -> Expr,
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let first = operand(self)?;
        if !self.at(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while let Some(next) = self.after(word, operand)? {
            operands.push(next);
        }
        Ok(node(operands))
    }

    fn inversion(&mut self) -> Parsed<Expr> {
        if self.eat("not") {
            return Ok(Expr::Unary(UnaryOp::Not, Box::new(self.nested(Self::inversion)?)));
        }
        let (first, mut rest) = (self.binary(0)?, Vec::new());
        while let Some(op) = self.comparison_operator() {
            rest.push((op, self.binary(0)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Compare(Box::new(first), rest) })
    }

    fn comparison_operator(&mut self) -> Option<CompareOp> {
        let (op, words) = match (self.symbol(0), self.symbol(1)) {
            ("==", _) => (CompareOp::Equal, 1),
            ("!=", _) => (CompareOp::NotEqual, 1),
            ("<", _) => (CompareOp::Less, 1),
            ("<=", _) => (CompareOp::LessOrEqual, 1),
            (">", _) => (CompareOp::Greater, 1),
            (">=", _) => (CompareOp::GreaterOrEqual, 1),
            ("in", _) => (CompareOp::In, 1),
            ("not", "in") => (CompareOp::NotIn, 2),
            ("is", "not") => (CompareOp::IsNot, 2),
            ("is", _) => (CompareOp::Is, 1),
            _ => return None,
        };
        self.position += words;
        Some(op)
    }

    /// Takes the operators that bind tighter than `above`.
    fn binary(&mut self, above: u8) -> Parsed<Expr> {
        self.chain(|parser| {
            let mut left = parser.unary()?;
            while let Some(&(op, _, precedence)) = BinaryOp::ALL
                .iter()
                .find(|&&(_, symbol, precedence)| precedence > above && parser.at(symbol))
            {
                parser.advance();
                left = Expr::Binary(op, Box::new([left, parser.binary(precedence)?]));
                parser.link()?;
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> Parsed<Expr> {
        for (symbol, op) in [("-", UnaryOp::Minus), ("+", UnaryOp::Plus), ("~", UnaryOp::Invert)] {
            if self.eat(symbol) {
                return Ok(Expr::Unary(op, Box::new(self.nested(Self::unary)?)));
            }
        }
        self.eat("await");
        let base = self.primary()?;
        if !self.eat("**") {
            return Ok(base);
        }
        Ok(Expr::Binary(BinaryOp::Power, Box::new([base, self.nested(Self::unary)?])))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let mut value = self.atom()?;
        loop {
            value = match self.symbol(0) {
                "." => {
                    self.advance();
                    Expr::Attribute(Box::new(value), self.name()?)
                }
                "(" => self.call(value)?,
                "[" => self.subscript(value)?,
                _ => return Ok(value),
            };
            self.link()?;
        }
    }

    fn call(&mut self, callee: Expr) -> Parsed<Expr> {
        let open = self.advance();
        let mut call = Call {
            callee,
            positional: Vec::new(),
            keywords: Vec::new(),
            line: open.line,
            is_final: false,
            is_unused: false,
        };
        if open.opens_comprehension {
            call.positional.push(self.comprehension(Collection::Generator, ")")?);
            return Ok(Expr::Call(Box::new(call)));
        }
        let mut named = std::collections::HashSet::new();
        self.separated(")", |parser| {
            if parser.eat("**") {
                call.keywords.push((None, parser.expression()?));
            } else if parser.symbol(1) == "=" {
                let name = parser.name()?;
                if !named.insert(name.clone()) {
                    return parser.reject(format!("the keyword argument '{name}' is repeated"));
                }
                parser.advance();
                call.keywords.push((Some(name), parser.expression()?));
            } else if !call.keywords.is_empty() && !parser.at("*") {
                return parser.reject("a positional argument follows a keyword argument");
            } else {
                call.positional.push(parser.starred(Self::named_expression)?);
            }
            Ok(())
        })?;
        if let Some(sites) = &mut self.call_sites {
            sites.extend(super::CallSite::of(&call, &self.scope));
        }
        Ok(Expr::Call(Box::new(call)))
    }

    fn subscript(&mut self, value: Expr) -> Parsed<Expr> {
        self.advance();
        let bound = |parser: &mut Self| {
            if parser.at(":") || parser.at("]") { Ok(NONE) } else { parser.expression() }
        };
        let start = if self.at(":") { NONE } else { self.tuple_of(Self::named_expression)? };
        let subscript = match self.after(":", bound)? {
            Some(stop) => {
                Expr::Slice(Box::new([value, start, stop, self.after(":", bound)?.unwrap_or(NONE)]))
            }
            None => Expr::Index(Box::new([value, start])),
        };
        self.expect("]")?;
        Ok(subscript)
    }
}
