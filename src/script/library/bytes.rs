//! Bytes, as far as encodings, hashes and binary files need them.

use super::encoding::Encoding;
use super::text_or;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Native, compare, repr};
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;

pub struct Bytes {
    bytes: Vec<u8>,
    _charge: Charge,
}

pub fn encode(text: &str, args: Args) -> Outcome<Value> {
    let ([], [encoding, errors]) = args.bind("encode", [], ["encoding", "errors"])?;
    let encoding = Encoding::named(&encoding)?;
    Ok(Value::bytes(
        [encoding.mark(), &encoding.encode(text, text_or(&errors, "strict")?)?].concat(),
    ))
}

impl Bytes {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { _charge: Charge::new(bytes.len()), bytes }
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.bytes
    }

    pub fn contains(&self, part: &[u8]) -> Outcome<bool> {
        limits::work(self.bytes.len());
        let [whole, part] = [&self.bytes, part].map(|bytes| Encoding::Latin1.decode(bytes, ""));
        Ok(whole?.contains(&part?))
    }

    pub(super) fn construct(vm: &mut Vm, args: Args) -> Outcome<Value> {
        match args.bind("bytes", [], ["source", "encoding"])?.1 {
            [Some(text), Some(encoding)] => encode(text.text()?, Args::new(vec![encoding])),
            [Some(Value::Str(_)), None] => raise!(TypeError, "string argument without an encoding"),
            [None, _] => Ok(Value::bytes(Vec::new())),
            [Some(source), None] => {
                let byte = |item: &Value| {
                    u8::try_from(item.int()?)
                        .or_else(|_| raise!(ValueError, "bytes must be in range(0, 256)"))
                };
                vm.collect(&source)?.iter().map(byte).collect::<Outcome<_>>().map(Value::bytes)
            }
        }
    }
}

impl Native for Bytes {
    fn type_name(&self) -> &'static str {
        "bytes"
    }

    fn repr(&self) -> Outcome<String> {
        limits::reserve(4 * self.bytes.len())?;
        Ok(format!("b{}", repr::ascii(&repr::quote(&Encoding::Latin1.decode(&self.bytes, "")?))))
    }

    fn methods(&self) -> &'static str {
        "decode hex startswith endswith"
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        limits::work(self.bytes.len());
        Ok(match name {
            "decode" => {
                let ([], [encoding, errors]) = args.bind(name, [], ["encoding", "errors"])?;
                Encoding::named(&encoding)?.decode(&self.bytes, text_or(&errors, "strict")?)?.into()
            }
            "hex" => args.none(name).map(|()| data_encoding::HEXLOWER.encode(&self.bytes))?.into(),
            _ => match args.one(name)?.as_bytes() {
                Some(edge) if name == "startswith" => self.bytes.starts_with(edge).into(),
                Some(edge) => self.bytes.ends_with(edge).into(),
                None => raise!(TypeError, "{name} first arg must be bytes"),
            },
        })
    }

    fn contents(&self) -> Outcome<Option<Value>> {
        limits::reserve(self.bytes.len() * size_of::<Value>())?;
        Ok(Some(Value::list(self.bytes.iter().map(|&byte| i64::from(byte)))))
    }

    fn item(&self, index: &Value) -> Option<Outcome<Value>> {
        let at = crate::script::eval::subscript::position(
            &Value::bytes(Vec::new()),
            self.bytes.len(),
            index,
        );
        Some(at.map(|at| i64::from(self.bytes[at]).into()))
    }

    fn length(&self) -> Option<usize> {
        Some(self.bytes.len())
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Value>> {
        Ok(match (op, left.as_bytes(), right.as_bytes(), right.as_int()) {
            (BinaryOp::Add, Some(a), Some(b), _) => {
                limits::reserve(a.len() + b.len())?;
                Some(Value::bytes([a, b].concat()))
            }
            (BinaryOp::Multiply, Some(bytes), _, Some(times)) => {
                limits::reserve(bytes.len().saturating_mul(times.max(0) as usize))?;
                Some(Value::bytes(bytes.repeat(times.max(0) as usize)))
            }
            _ => None,
        })
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        limits::work(self.bytes.len());
        Some(self.bytes.as_slice().cmp(other.as_bytes()?))
    }

    fn hash(&self) -> u64 {
        compare::hash_text(&String::from_utf8_lossy(&self.bytes))
    }
}
