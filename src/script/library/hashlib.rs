//! `hashlib`.

use super::modules::Module;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};
use ring::digest;
use std::cell::RefCell;

pub static MODULE: Module = Module {
    name: "hashlib",
    functions: "md5 sha1 sha256 sha384 sha512",
    call,
    constant: |_| None,
};

struct Hash {
    state: RefCell<Digest>,
    _charge: Charge,
}

#[derive(Clone)]
enum Digest {
    Md5(md5::Context),
    Sha(digest::Context),
}

fn call(_: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    let ([], [data, _]) = args.bind(name, [], ["data", "usedforsecurity"])?;
    let sha = |algorithm| Digest::Sha(digest::Context::new(algorithm));
    let state = match name {
        "md5" => Digest::Md5(md5::Context::new()),
        "sha1" => sha(&digest::SHA1_FOR_LEGACY_USE_ONLY),
        "sha256" => sha(&digest::SHA256),
        "sha384" => sha(&digest::SHA384),
        _ => sha(&digest::SHA512),
    };
    let hash = Hash { state: RefCell::new(state), _charge: Charge::new(size_of::<Hash>()) };
    if let Some(data) = data {
        hash.update(&data)?;
    }
    Ok(Value::native(hash))
}

impl Hash {
    fn update(&self, data: &Value) -> Outcome<()> {
        let Some(bytes) = data.as_bytes() else {
            raise!(TypeError, "only bytes can be hashed: for text, use text.encode()");
        };
        for chunk in bytes.chunks(1 << 16) {
            match &mut *self.state.borrow_mut() {
                Digest::Md5(context) => context.consume(chunk),
                Digest::Sha(context) => context.update(chunk),
            }
            limits::check()?;
        }
        Ok(())
    }
}

impl Native for Hash {
    fn type_name(&self) -> &'static str {
        "HASH"
    }

    fn methods(&self) -> &'static str {
        "update digest hexdigest"
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        if name == "update" {
            return self.update(&args.one(name)?).map(Value::from);
        }
        args.none(name)?;
        let bytes = match self.state.borrow().clone() {
            Digest::Md5(context) => context.finalize().to_vec(),
            Digest::Sha(context) => context.finish().as_ref().to_vec(),
        };
        Ok(match name {
            "digest" => Value::bytes(bytes),
            _ => data_encoding::HEXLOWER.encode(&bytes).into(),
        })
    }
}
