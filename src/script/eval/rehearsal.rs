//! Running the start of a script only for the variables that it sets.

use super::frame::Frame;
use super::{Globals, Vm};
use crate::script::syntax::ast::{Expr, Script, Stmt};

impl<'a> Vm<'a> {
    /// See [`crate::script::Interpreter::rehearse`].
    pub fn rehearse(mut self, script: &Script, globals: &'a Globals, before_line: u32) {
        self.globals = Some(globals);
        let frame = &mut Frame::of_script(&script.layout);
        for statement in script.body.iter().take_while(|statement| statement.line < before_line) {
            let targets = match &statement.kind {
                Stmt::Assign(targets, _) => targets.as_slice(),
                Stmt::Update { target, .. } => std::slice::from_ref(target),
                Stmt::Expr(_) => &[],
                _ => continue,
            };
            if self.block(std::slice::from_ref(statement), frame).is_err() {
                // The earlier value is not the one that later lines would have seen.
                for target in targets {
                    if let Expr::Name(slot) = target {
                        frame.set(*slot, None);
                    }
                }
            }
        }
        if let Some((result, _)) = script.result.as_ref().filter(|(_, line)| *line < before_line) {
            let _ = self.eval(result, frame);
        }
    }
}
