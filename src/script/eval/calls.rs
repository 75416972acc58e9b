//! Functions, calls and attributes.

use super::Vm;
use super::frame::{Captured, Frame};
use super::statements::Flow;
use crate::script::error::{no_attribute, raise};
use crate::script::library::modules::{CONSTRUCTOR, Module};
use crate::script::limits::{self, Charge};
use crate::script::syntax::ast::{Call, Code, Expr};
use crate::script::value::Named;
use crate::script::{Args, Outcome, Raise, Value, library};
use std::rc::Rc;

pub struct Function {
    code: Rc<Code>,
    defaults: Vec<Option<Value>>,
    captured: Captured,
    _charge: Charge,
}

impl Drop for Function {
    fn drop(&mut self) {
        limits::release((std::mem::take(&mut self.defaults), std::mem::take(&mut self.captured)));
    }
}

impl Function {
    pub(super) fn define(vm: &mut Vm, code: &Rc<Code>, frame: &mut Frame) -> Outcome<Value> {
        let evaluate = |default: &Option<Expr>| {
            default.as_ref().map(|default| vm.eval(default, frame)).transpose()
        };
        let defaults = code.parameters.defaults.iter().map(evaluate).collect::<Outcome<_>>()?;
        let (captured, _charge) = (frame.capture(&code.layout), Frame::charge(&code.layout));
        Ok(Value::Function(Rc::new(Self { code: code.clone(), defaults, captured, _charge })))
    }

    pub fn name(&self) -> &str {
        &self.code.name
    }

    /// How many arguments a call must give it by position.
    pub fn needs_arguments(&self) -> usize {
        let positional = self.defaults.iter().take(self.code.parameters.positional);
        positional.filter(|default| default.is_none()).count()
    }

    fn bind(&self, args: Args) -> Outcome<Frame> {
        let Code { name, parameters, layout, .. } = &*self.code;
        let (named, given) = (self.defaults.len(), args.positional.len());
        let mut frame = Frame::new(layout, &self.captured);
        let mut positional = args.positional.into_iter();
        for (slot, value) in positional.by_ref().take(parameters.positional).enumerate() {
            frame.set(slot, Some(value));
        }
        if parameters.has_rest {
            frame.set(named, Some(Value::tuple(positional)));
        } else if given > parameters.positional {
            raise!(
                TypeError,
                "{name}() takes {} positional argument(s) but got {given}",
                parameters.positional
            );
        }
        let mut others = Vec::new();
        for (key, value) in args.keywords {
            match (parameters.positional_only..named).find(|&slot| layout.names[slot] == key) {
                Some(slot) if frame.get(slot).is_some() => {
                    raise!(TypeError, "{name}() got multiple values for argument '{key}'")
                }
                Some(slot) => _ = frame.set(slot, Some(value)),
                None if parameters.has_keywords => others.push((key.to_string(), value)),
                None => raise!(TypeError, "{name}() got an unexpected keyword argument '{key}'"),
            }
        }
        if parameters.has_keywords {
            frame.set(named + usize::from(parameters.has_rest), Some(Value::dict(others)));
        }
        for slot in given.min(parameters.positional)..named {
            let Some(value) = frame.get(slot).or_else(|| self.defaults[slot].clone()) else {
                raise!(TypeError, "{name}() missing required argument '{}'", layout.names[slot]);
            };
            frame.set(slot, Some(value));
        }
        Ok(frame)
    }

    fn call(&self, vm: &mut Vm, args: Args) -> Outcome<Value> {
        let mut frame = self.bind(args)?;
        match vm
            .block(&self.code.body, &mut frame)
            .map_err(|raise| raise.leaving(&self.code.name))?
        {
            Flow::Return(value) => Ok(value),
            _ => Ok(Value::None),
        }
    }
}

impl Vm<'_> {
    pub(super) fn call_expression(&mut self, call: &Call, frame: &mut Frame) -> Outcome<Value> {
        if let Expr::Attribute(receiver, name) = &call.callee {
            let receiver = self.eval(receiver, frame)?;
            let args = self.arguments(call, frame)?;
            return self.call_method(&receiver, name, args);
        }
        let callee = self.eval(&call.callee, frame)?;
        let args = self.arguments(call, frame)?;
        self.call(&callee, args)
    }

    fn arguments(&mut self, call: &Call, frame: &mut Frame) -> Outcome<Args> {
        let positional = self.items(&call.positional, frame)?;
        let mut args = Args {
            positional,
            keywords: Vec::new(),
            in_loop: self.loops > 0,
            is_final: call.is_final,
            is_unused: call.is_unused,
            line: call.line,
        };
        for (name, value) in &call.keywords {
            match (name, self.eval(value, frame)?) {
                (Some(name), value) => args.keywords.push((name.clone(), value)),
                (None, Value::Dict(spread)) => {
                    let earlier = args.keywords.len();
                    for (key, value) in spread.pairs() {
                        let key = key.text()?;
                        if args.keywords[..earlier].iter().any(|(name, _)| **name == *key) {
                            raise!(TypeError, "got multiple values for keyword argument '{key}'");
                        }
                        limits::step()?;
                        args.keywords.push((key.into(), value));
                    }
                }
                (None, other) => raise!(
                    TypeError,
                    "argument after ** must be a mapping, not {}",
                    other.type_name()
                ),
            }
        }
        Ok(args)
    }

    /// Calls a function on behalf of native code.
    pub fn apply(&mut self, callee: &Value, arguments: Vec<Value>) -> Outcome<Value> {
        self.call(callee, Args { in_loop: self.loops > 0, ..Args::new(arguments) })
    }

    pub fn call(&mut self, callee: &Value, args: Args) -> Outcome<Value> {
        match callee {
            Value::Function(function) => {
                let _depth = limits::CallDepthGuard::enter()?;
                function.call(self, args)
            }
            Value::Method(method) => {
                limits::check_stack()?;
                self.call_method(&method.receiver, &method.name, args)
            }
            Value::Named(named) => match **named {
                Named::Builtin(name) => library::call_builtin(self, name, args),
                Named::Type(name) => library::construct(self, name, args),
                Named::Helper(name) => self.host.call(name, library::paths_as_text(args)),
            },
            Value::Class(class) => Ok(Value::Exception(class.with(args.rest(class.name())?).0)),
            _ if library::has_method(callee, CONSTRUCTOR) => {
                library::call_method(self, callee, CONSTRUCTOR, args)
            }
            other => raise!(TypeError, "'{}' object is not callable", other.type_name()),
        }
    }

    pub fn call_method(&mut self, receiver: &Value, name: &str, args: Args) -> Outcome<Value> {
        match receiver {
            Value::Object(object) => {
                self.host.call_method(object, name, library::paths_as_text(args))
            }
            _ if library::has_method(receiver, name) => {
                library::call_method(self, receiver, name, args)
            }
            _ => self.attribute(receiver, name).and_then(|callee| self.call(&callee, args)),
        }
    }

    pub fn attribute(&mut self, owner: &Value, name: &str) -> Outcome<Value> {
        match owner {
            Value::Object(object) => self.host.attribute(object, name),
            _ if Module::of(owner).is_some_and(|module| module.is_environ(name)) => {
                Ok(library::environ(self))
            }
            _ if library::has_method(owner, name) => Ok(Value::method(owner.clone(), name)),
            _ => library::attribute(owner, name).ok_or_else(|| lacks(owner, name)),
        }
    }
}

fn lacks(owner: &Value, name: &str) -> Raise {
    let described = match owner {
        _ if matches!(owner.type_name(), "module" | "type") => format!("{owner:?}"),
        _ => format!("'{}' object", owner.type_name()),
    };
    let known: Vec<_> =
        library::methods(owner).split_whitespace().filter(|name| *name != CONSTRUCTOR).collect();
    no_attribute(&described, name, &known)
}
