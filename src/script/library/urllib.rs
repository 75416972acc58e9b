//! The `urllib.parse` module.

use super::modules::Module;
use super::record::{Record, Shape};
use super::{collections, text_or};
use crate::base::text::percent_decode;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::value::{Dict, List};
use crate::script::{Args, Outcome, Value, limits};

pub static PACKAGE: Module =
    Module::of_constants("urllib", |name| (name == "parse").then(|| MODULE.value()));

pub static MODULE: Module = Module {
    name: "urllib.parse",
    functions: "urlparse urlsplit urlunparse urlunsplit urljoin urldefrag urlencode parse_qs parse_qsl \
         quote quote_plus unquote unquote_plus",
    call,
    constant: |_| None,
};

static PARSED: Shape = Shape {
    name: "ParseResult",
    fields: &["scheme", "netloc", "path", "params", "query", "fragment"],
    methods: "geturl _replace",
    derive,
};
static SPLIT: Shape = Shape {
    name: "SplitResult",
    fields: &["scheme", "netloc", "path", "query", "fragment"],
    ..PARSED
};
static DEFRAGMENTED: Shape =
    Shape { name: "DefragResult", fields: &["url", "fragment"], methods: "", derive: |_, _| None };

/// The schemes whose URLs have a host, and can be relative.
const HIERARCHICAL: [&str; 7] = ["", "http", "https", "ftp", "file", "ws", "wss"];

fn call(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    limits::work(args.positional.first().and_then(Value::length).unwrap_or(0));
    Ok(match name {
        "urlparse" | "urlsplit" | "urldefrag" => {
            let url = args.take(name, ["url"], [])?.0[0].text()?.replace(['\t', '\r', '\n'], "");
            let Url { scheme, host, path, query, fragment } = Url::split(&url);
            let segment = path.rfind('/').unwrap_or(0);
            let (bare, params) = path[segment..]
                .find(';')
                .map_or((&*path, ""), |at| (&path[..segment + at], &path[segment + at + 1..]));
            let (shape, parts) = match name {
                "urlparse" => (&PARSED, vec![&scheme, host, bare, params, query, fragment]),
                "urlsplit" => (&SPLIT, vec![&scheme, host, &path, query, fragment]),
                _ => (&DEFRAGMENTED, vec![cut(&url, '#').0, fragment]),
            };
            Value::native(Record { shape, values: parts.into_iter().map(Value::from).collect() })
        }
        "urlunparse" | "urlunsplit" => assemble(&vm.collect(&args.one(name)?)?)?.into(),
        "urljoin" => args
            .bind(name, ["base", "url"], [])
            .and_then(|([base, url], [])| Ok(join(base.text()?, url.text()?)))?
            .into(),
        "quote" | "quote_plus" => {
            let ([text], [safe]) = args.bind(name, ["string"], ["safe"])?;
            let bytes = text.as_bytes().map_or_else(|| text.text().map(str::as_bytes), Ok)?;
            quote(
                bytes,
                text_or(&safe, if name == "quote" { "/" } else { "" })?,
                name == "quote_plus",
            )?
            .into()
        }
        "unquote" | "unquote_plus" => {
            unquote(args.one(name)?.text()?, name == "unquote_plus").into()
        }
        "urlencode" => encode_query(vm, args)?.into(),
        _ => parse_query(name, args)?,
    })
}

fn cut(text: &str, mark: char) -> (&str, &str) {
    text.split_once(mark).unwrap_or((text, ""))
}

struct Url<'a> {
    scheme: String,
    host: &'a str,
    path: String,
    query: &'a str,
    fragment: &'a str,
}

impl<'a> Url<'a> {
    fn split(url: &'a str) -> Self {
        let is_scheme = |text: &str| {
            text.starts_with(|it: char| it.is_ascii_alphabetic())
                && text.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
        };
        let url = url.trim_start_matches(|letter| letter <= ' ');
        let (scheme, rest) =
            url.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", url));
        let (rest, fragment) = cut(rest, '#');
        let (rest, query) = cut(rest, '?');
        let (host, path) = rest
            .strip_prefix("//")
            .map_or(("", rest), |rest| rest.split_at(cut(rest, '/').0.len()));
        Self { scheme: scheme.to_ascii_lowercase(), host, path: path.into(), query, fragment }
    }

    fn text(&self) -> String {
        let Self { scheme, host, path, query, fragment } = self;
        let mark = |mark, part: &str| if part.is_empty() { "" } else { mark };
        let has_host = !host.is_empty()
            || (HIERARCHICAL[1..].contains(&scheme.as_str()) && !path.starts_with("//"));
        let (slashes, slash) = if has_host {
            ("//", if path.starts_with('/') { "" } else { mark("/", path) })
        } else {
            ("", "")
        };
        [
            scheme,
            mark(":", scheme),
            slashes,
            host,
            slash,
            path,
            mark("?", query),
            query,
            mark("#", fragment),
            fragment,
        ]
        .concat()
    }
}

fn assemble(parts: &[Value]) -> Outcome<String> {
    let parts = parts
        .iter()
        .map(|part| if part.is_none() { Ok("") } else { part.text() })
        .collect::<Outcome<Vec<_>>>()?;
    let (scheme, host, path, query, fragment) = match parts[..] {
        [scheme, host, path, query, fragment] | [scheme, host, path, "", query, fragment] => {
            (scheme, host, path.into(), query, fragment)
        }
        [scheme, host, path, params, query, fragment] => {
            (scheme, host, format!("{path};{params}"), query, fragment)
        }
        _ => raise!(ValueError, "a URL has five or six parts, not {}", parts.len()),
    };
    Ok(Url { scheme: scheme.into(), host, path, query, fragment }.text())
}

fn derive(record: &Record, name: &str) -> Option<Value> {
    let authority = record.values[1].as_str()?;
    let (user, address) = authority
        .rsplit_once('@')
        .map_or((None, authority), |(user, address)| (Some(user), address));
    let (host, port) = address
        .strip_prefix('[')
        .map_or(cut(address, ':'), |inner| (cut(inner, ']').0, cut(cut(inner, ']').1, ':').1));
    Some(match name {
        "geturl" => assemble(&record.values).ok().into(),
        "hostname" => (!host.is_empty()).then(|| host.to_lowercase()).into(),
        "port" => port.parse::<u16>().ok().map(u32::from).into(),
        "username" => user.map(|user| cut(user, ':').0).into(),
        "password" => {
            user.and_then(|user| user.split_once(':')).map(|(_, password)| password).into()
        }
        _ => return None,
    })
}

fn join(base_text: &str, text: &str) -> String {
    let (base, mut url) = (Url::split(base_text), Url::split(text));
    if text.is_empty() {
        return base_text.into();
    } else if base_text.is_empty()
        || !HIERARCHICAL.contains(&&*base.scheme)
        || !["", &base.scheme].contains(&&*url.scheme)
    {
        return text.into();
    }
    url.scheme = base.scheme;
    if !url.host.is_empty() {
        return url.text();
    }
    url.host = base.host;
    if url.path.is_empty() {
        return Url {
            path: base.path,
            query: if url.query.is_empty() { base.query } else { url.query },
            ..url
        }
        .text();
    }
    let relative = !url.path.starts_with('/');
    let merged = if relative {
        format!("{}/{}", base.path.rsplit_once('/').unwrap_or_default().0, url.path)
    } else {
        url.path
    };
    let mut kept = Vec::new();
    for segment in merged.split('/').skip(usize::from(merged.starts_with('/'))) {
        match segment {
            ".." => drop(kept.pop()),
            "." => {}
            "" if relative => {}
            _ => kept.push(segment),
        }
    }
    if merged.ends_with("/.") || merged.ends_with("/..") || (relative && merged.ends_with('/')) {
        kept.push("");
    }
    let root =
        if !url.host.is_empty() || !relative || base.path.starts_with('/') { "/" } else { "" };
    Url { path: format!("{root}{}", kept.join("/")), ..url }.text()
}

fn quote(bytes: &[u8], safe: &str, plus: bool) -> Outcome<String> {
    let mut out = String::new();
    for &byte in bytes {
        limits::work(safe.len());
        limits::step()?;
        let letter = char::from(byte);
        match byte {
            b' ' if plus => out.push('+'),
            _ if byte.is_ascii_alphanumeric()
                || b"_.-~".contains(&byte)
                || (byte.is_ascii() && safe.contains(letter)) =>
            {
                out.push(letter)
            }
            _ => limits::append(&mut out, &format!("%{byte:02X}"))?,
        }
    }
    Ok(out)
}

fn unquote(text: &str, plus: bool) -> String {
    let bytes = if plus { percent_decode(&text.replace('+', " ")) } else { percent_decode(text) };
    String::from_utf8_lossy(&bytes).into_owned()
}

fn encode_query(vm: &mut Vm, args: Args) -> Outcome<String> {
    let ([query], [spread, safe, quoter]) =
        args.take("urlencode", ["query"], ["doseq", "safe", "quote_via"])?;
    let (spread, safe, mut out) =
        (spread.is_some_and(|it| it.is_truthy()), text_or(&safe, "")?, String::new());
    for (key, value) in collections::pairs(vm, &query)? {
        let mut encode = |part: &Value| match &quoter {
            Some(quoter) => vm.apply(quoter, vec![part.to_str()?.into(), safe.into()])?.to_str(),
            None => quote(part.to_str()?.as_bytes(), safe, true),
        };
        for value in value.items().filter(|_| spread).unwrap_or_else(|| vec![value.clone()]) {
            let pair = format!(
                "{}{}={}",
                if out.is_empty() { "" } else { "&" },
                encode(&key)?,
                encode(&value)?
            );
            limits::append(&mut out, &pair)?;
        }
    }
    Ok(out)
}

fn parse_query(name: &str, args: Args) -> Outcome<Value> {
    let ([query], [keep_blank]) = args.bind(name, ["qs"], ["keep_blank_values"])?;
    let keep_blank = keep_blank.is_some_and(|it| it.is_truthy());
    let fields =
        query.text()?.split('&').filter(|field| !field.is_empty()).map(|field| cut(field, '='));
    let pairs = fields
        .filter(|(_, value)| keep_blank || !value.is_empty())
        .map(|(key, value)| [key, value].map(|it| Value::from(unquote(it, true))));
    if name == "parse_qsl" {
        return super::list_of(pairs.map(Value::tuple));
    }
    let dict = Dict::new();
    for [key, value] in pairs {
        limits::step()?;
        match dict.get(&key)? {
            Some(Value::List(values)) => values.edit(|values| values.push(value)),
            _ => dict.insert(key, Value::List(List::new(vec![value])))?,
        }
    }
    Ok(Value::Dict(dict))
}
