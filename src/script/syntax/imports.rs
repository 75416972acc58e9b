//! Imports are settled while parsing, so that an unknown one stops a script before it has done
//! anything.

use super::Parsed;
use super::ast::{Expr, Stmt};
use super::parser::Parser;
use super::scope::Binding;
use crate::script::USE_PYTHON;
use crate::script::library::modules;
use std::rc::Rc;

impl Parser<'_> {
    fn dotted_name(&mut self) -> Parsed<String> {
        let mut path = self.name()?.to_string();
        while let Some(part) = self.after(".", Self::name)? {
            path.extend([".", &part]);
        }
        Ok(path)
    }

    fn bind_imports(&mut self, imports: Vec<(Rc<str>, Expr)>) -> Stmt {
        let (targets, values) = imports
            .into_iter()
            .map(|(name, value)| (Expr::Name(self.scope.declare(&name, Binding::Own)), value))
            .unzip();
        Stmt::Assign(vec![Expr::Tuple(targets)], Expr::Tuple(values))
    }

    pub fn import(&mut self) -> Parsed<Stmt> {
        let mut imports = Vec::new();
        while imports.is_empty() || self.eat(",") {
            let (start, path) = (self.peek().clone(), self.dotted_name()?);
            let module = modules::find(&path).or_else(|why| start.reject(why))?;
            imports.push(match (self.after("as", Self::name)?, path.split_once('.')) {
                (Some(alias), _) => (alias, Expr::Constant(module.value())),
                (None, None) => (path.into(), Expr::Constant(module.value())),
                (None, Some((package, _))) => (
                    package.into(),
                    Expr::Constant(
                        modules::find(package).or_else(|why| start.reject(why))?.value(),
                    ),
                ),
            });
        }
        Ok(self.bind_imports(imports))
    }

    pub fn import_from(&mut self) -> Parsed<Stmt> {
        let (start, path) = (self.peek().clone(), self.dotted_name()?);
        let module = modules::find(&path).or_else(|why| start.reject(why))?;
        self.expect("import")?;
        if self.at("*") {
            return self
                .reject(format!("`import *` is not supported: name what you need. {USE_PYTHON}"));
        }
        let (parenthesized, mut imports) = (self.eat("("), Vec::new());
        while imports.is_empty() || (self.eat(",") && !self.at(")")) {
            let (start, name) = (self.peek().clone(), self.name()?);
            let offered = self
                .host_names
                .iter()
                .find(|offered| module.is_playwright() && ***offered == *name);
            let value = match offered {
                Some(offered) => Expr::HostName(offered),
                None if module.is_environ(&name) => {
                    Expr::Attribute(Box::new(Expr::Constant(module.value())), name.clone())
                }
                None => Expr::Constant(module.import(&name).or_else(|why| start.reject(why))?),
            };
            imports.push((self.after("as", Self::name)?.unwrap_or(name), value));
        }
        if parenthesized {
            self.expect(")")?;
        }
        Ok(self.bind_imports(imports))
    }
}
